#include "stillwatch/config/field.h"

#include <array>
#include <cmath>

#include "support.h"

namespace stillwatch::config {
namespace {

enum class Speed { slow, fast };
constexpr std::array<std::string_view, 2> kSpeeds = {"slow", "fast"};

struct Example {
  Speed speed = Speed::slow;
  std::optional<int> count;
  std::vector<Region> regions;

  Fields fields() {
    return {{"speed", one_of(speed, kSpeeds)}, {"count", &count, "", Range::from(1, 100000)}, {"regions", &regions}};
  }
};

TEST(Range, SaysWhatItHolds) {
  EXPECT_EQ(Range::from(0).text(), "0 or more");
  EXPECT_EQ(Range::above(0, 1000).text(), "above 0 and at most 1000");
  EXPECT_EQ(Range::above(0).below(1).text(), "above 0 and below 1");
  EXPECT_TRUE(Range::from(0).contains(0) && Range::from(0).contains(kInfinity));
  EXPECT_FALSE(Range::above(0).contains(0) || Range::above(0).below().contains(kInfinity) || Range().contains(NAN));
}

TEST(Field, IsCheckedOnlyWhereItIsSet) {
  EXPECT_NO_THROW(check(Example()));
  EXPECT_EQ(error_of([] { check(Example{.count = 0}); }), "`count` must be from 1 to 100000, not 0");
}

TEST(Field, IsCopiedByName) {
  Example from{Speed::fast, 3, {{{{0, 0}, {1, 0}, {0.5F, 1}}}}};
  Example to;
  assign(to.fields(), named(from.fields(), {"speed", "regions"}));
  EXPECT_EQ(values_of(to.fields()), (Values{{"speed", "fast"}, {"count", ""}, {"regions", "0,0 1,0 0.5,1 ;"}}));
}

}  // namespace
}  // namespace stillwatch::config
