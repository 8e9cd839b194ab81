#include "stillwatch/pipeline/locate_options.h"

#include <cmath>
#include <format>

#include "support.h"

namespace stillwatch::pipeline {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

/// False if it holds no number.
bool set_number(const config::Field& field, double number) {
  return std::visit(
      [&]<class T>(const T& value) {
        constexpr bool kIsNumber = std::is_same_v<T, int*> || std::is_same_v<T, float*> || std::is_same_v<T, double*> ||
                                   std::is_same_v<T, std::optional<float>*>;
        if constexpr (kIsNumber) *value = number;
        return kIsNumber;
      },
      field.value);
}

TEST(LocateOptions, EachHasOneNameAndHelp) {
  LocateOptions options;
  EXPECT_EQ(config::values_of(options.fields()).size(), options.fields().size());
  for (const config::Field& field : options.fields()) EXPECT_NE(field.help, "") << field.name;
}

TEST(LocateOptions, ANumberOutOfRangeIsRefusedByItsNameAndNotItsFlag) {
  int tried = 0;
  for (size_t i = 0; i < LocateOptions().fields().size(); ++i) {
    LocateOptions options;
    const config::Field field = options.fields()[i];
    if (!set_number(field, -1)) continue;
    const std::string error = error_of([&] { options.check(); });
    EXPECT_THAT(error, StartsWith(std::format("`{}` ", field.name)));
    EXPECT_THAT(error, Not(HasSubstr("--")));
    ++tried;
  }
  EXPECT_GT(tried, 20);
  EXPECT_EQ(error_of([] { LocateOptions{.rate = NAN}.check(); }), "`rate` must be above 0, not nan");
  EXPECT_EQ(error_of([] { LocateOptions{.paper = {.blur = 4}}.check(); }), "`blur` must be odd, not 4");
}

TEST(GivenOptions, WinOverTheFileAlsoWhereTheyAreTheDefault) {
  const LocateOptions file{
      .detector = {.name = "a.onnx", .runtime = {.precision = nets::Precision::fp32}, .family = "yolov8"},
      .tracking = {.budget = 1, .looks = 2},
      .learn = false};
  const LocateOptions both = GivenOptions{{}, {"looks", "precision"}}.on_top_of(file);
  EXPECT_EQ(both.tracking.looks, 5);
  EXPECT_EQ(both.detector.runtime.precision, nets::Precision::automatic);
  EXPECT_EQ(both.tracking.budget, 1);
  EXPECT_EQ(both.detector.family, "yolov8");
  EXPECT_EQ(both.learn, false);

  EXPECT_EQ((GivenOptions{{}, {"detector"}}.on_top_of(file).detector.family), "");
  EXPECT_EQ((GivenOptions{{.learned = "kept"}, {"learned"}}.on_top_of(file).learn), true);
}

}  // namespace
}  // namespace stillwatch::pipeline
