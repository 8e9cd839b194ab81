#include "stillwatch/events/counts.h"

#include "support.h"

namespace stillwatch::events {
namespace {

TEST(Counts, ACrossingCountsUnderItsOwnLabelOrElseTheFirstThatItsTrackGets) {
  Counts counts;
  counts.watched("gate", {.lines = {{.name = "kerb", .directions = {"in", "out"}}}}, 0, 60);
  const auto add = [&](Kind kind, int track, const std::optional<std::string>& label) {
    Event event{.kind = kind, .line = "kerb", .direction = "in"};
    event.camera = "gate";
    event.object = Object{.label = label, .track = track};
    counts.add(event);
  };
  add(Kind::crossed, 1, "car");
  add(Kind::left, 1, "truck");
  add(Kind::crossed, 2, std::nullopt);
  add(Kind::named, 2, "car");
  add(Kind::left, 2, "truck");
  add(Kind::crossed, 3, std::nullopt);
  add(Kind::left, 3, std::nullopt);
  const std::string table = counts.csv([](double) { return "time"; });
  EXPECT_THAT(table, testing::HasSubstr("kerb,in,car,2\n"));
  EXPECT_THAT(table, testing::HasSubstr("kerb,in,unnamed,1\n"));
  EXPECT_THAT(table, testing::Not(testing::HasSubstr("truck")));
}

}  // namespace
}  // namespace stillwatch::events
