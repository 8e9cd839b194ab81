#include "stillwatch/events/track_events.h"

#include <functional>
#include <random>

#include "stillwatch/events/clock.h"
#include "stillwatch/events/counts.h"
#include "support.h"

namespace stillwatch::events {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const Line kKerb{"kerb", {0.5F, 0.2F}, {0.5F, 0.8F}, {"right", "left"}};
const Zone kBay{"bay", Region::from_numbers(std::array{0.5F, 0.0F, 0.3F, 1.0F})};

/// One track of 50 pixels in a frame of 1000, looked at five times a second.
class Walk {
 public:
  explicit Walk(const Layout& layout, const std::vector<Rule>& rules = {}) { tracks.configure(layout, rules); }

  /// Takes its foot straight to `to`.
  void go(Point to, double seconds, float jitter = 0) {
    const Point from = std::exchange(at, to);
    std::uniform_real_distribution<float> noise(-jitter, jitter);
    const auto steps = static_cast<int>(std::lround(seconds * 5));
    for (int step = 1; step <= steps; ++step) {
      const float share = static_cast<float>(step) / steps;
      const Box box{std::lerp(from.x, to.x, share) - 25 + noise(random),
                    std::lerp(from.y, to.y, share) - 50 + noise(random), 50, 50};
      look({{.box = box, .label = label, .track = 1, .detected_as = detected_as}});
    }
  }
  void hide(double seconds) {
    for (int step = 0; step < seconds * 5; ++step) look({});
  }
  /// Each event as its kind, then its direction and alarms.
  std::vector<std::string> story() const {
    std::vector<std::string> words;
    for (const Event& event : events) {
      words.emplace_back(name_of(event.kind));
      if (!event.direction.empty()) words.back() += " " + event.direction;
      for (const std::string& rule : event.alarms) words.back() += " !" + rule;
    }
    return words;
  }

  TrackEvents tracks{"gate"};
  std::vector<Event> events;
  Point at{300, 500};
  std::optional<std::string> label;
  std::optional<std::string> detected_as;
  std::mt19937 random{1};

 private:
  void look(std::vector<Object> objects) {
    time_ += 0.2;
    std::ranges::move(tracks.update({"", 0, time_, {1000, 1000}, std::move(objects)}, time_),
                      std::back_inserter(events));
  }
  double time_ = 0;
};

TEST(TrackEvents, JitterOnABorderCountsOnce) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    Walk walk({.zones = {kBay}, .lines = {kKerb}});
    walk.random.seed(seed);
    walk.go({500, 500}, 2, 7);
    walk.go({500, 500}, 30, 7);
    walk.go({700, 500}, 2, 7);
    std::vector<std::string> story = walk.story();
    std::erase(story, "stopped");
    EXPECT_THAT(story, ElementsAre("appeared", "entered", "crossed right"));
  }
}

TEST(TrackEvents, DirectionsGoByTheScreenWhicheverWayALineIsDrawn) {
  for (const bool reversed : {false, true}) {
    Layout layout{.lines = {kKerb, {"stop", {0.6F, 0.6F}, {0.9F, 0.65F}, {"down", "up"}}}};
    for (Line& line : layout.lines) {
      if (reversed) std::swap(line.from, line.to);
    }
    Walk walk(layout);
    for (const Point to : {Point{700, 500}, {700, 750}, {700, 500}, {300, 500}}) walk.go(to, 1);
    EXPECT_THAT(walk.story(), ElementsAre("appeared", "crossed right", "crossed down", "crossed up", "crossed left"));
  }
}

TEST(TrackEvents, GoingRoundALineIsNoCrossingButJumpingItIs) {
  Walk walk({.lines = {kKerb}});
  for (const Point to : {Point{300, 900}, {700, 900}, {700, 500}}) walk.go(to, 1);
  walk.hide(2);
  walk.go({100, 500}, 0.2);
  EXPECT_THAT(walk.story(), ElementsAre("appeared", "crossed left"));
}

TEST(TrackEvents, AVisitHasItsDwellTimeAndOneAlarm) {
  Walk walk({.zones = {kBay}}, {{.name = "long", .zones = {"bay"}, .dwell = 10},
                                {.name = "longer", .zones = {"bay"}, .dwell = 60},
                                {.name = "parks", .kinds = {Kind::stopped}, .zones = {"bay"}},
                                {.name = "elsewhere", .cameras = {"yard"}}});
  walk.go({300, 500}, 10);
  walk.go({600, 500}, 3);
  walk.go({600, 500}, 20, 2);
  EXPECT_EQ(walk.tracks.occupancy().at("bay"), 1);
  walk.hide(4);
  EXPECT_THAT(walk.story(), ElementsAre("appeared", "entered", "stopped !parks", "lingered !long", "exited", "left"));
  EXPECT_NEAR(*walk.events[4].dwell, 21, 0.3);
  EXPECT_NEAR(*walk.events[5].dwell, 33, 0.3);
}

TEST(TrackEvents, ALabelThatComesLateStillRaisesItsAlarmsAndCounts) {
  const Layout layout{.lines = {kKerb}};
  Walk walk(layout, {{.name = "who", .labels = {"person"}}, {.name = "in", .labels = {"person"}, .lines = {"kerb"}}});
  walk.go({700, 500}, 1);
  for (const char* label : {"person", "dog", "person"}) {
    walk.label = label;
    walk.go(walk.at, 0.2);
  }
  walk.hide(4);
  EXPECT_THAT(walk.story(), ElementsAre("appeared", "crossed right", "named !who !in", "named", "named", "left"));

  Counts counts;
  counts.watched("gate", layout, 0, 1000);
  for (const Event& event : walk.events) counts.add(event);
  const std::string csv = counts.csv([](double time) { return std::to_string(static_cast<int>(time)); });
  EXPECT_THAT(csv, HasSubstr("\n0,900,900,gate,kerb,right,person,1\n0,900,900,gate,kerb,left,person,0\n"
                             "900,1800,100,gate,kerb,right,person,0\n"));
}

TEST(TrackEvents, ANameRefinesItsClassAndRulesOnEitherFire) {
  Walk walk({.lines = {kKerb}}, {{.name = "anyone", .labels = {"person"}, .lines = {"kerb"}},
                                 {.name = "staff", .labels = {"crew"}, .lines = {"kerb"}}});
  walk.label = "crew";
  walk.go({700, 500}, 2);
  walk.detected_as = "person";
  walk.go({300, 500}, 2);
  EXPECT_THAT(walk.story(),
              ElementsAre("appeared", "crossed right !staff", "named !anyone", "crossed left !anyone !staff"));
}

TEST(TrackEvents, MovingALinePastAnObjectIsNoCrossing) {
  Walk walk({.lines = {kKerb}});
  walk.go(walk.at, 1);
  walk.events.clear();
  walk.tracks.configure({.lines = {{"kerb", {0.1F, 0}, {0.1F, 1}, {"right", "left"}}}}, {});
  walk.go(walk.at, 1);
  EXPECT_THAT(walk.story(), IsEmpty());
}

TEST(Clock, HoursMayPassMidnight) {
  const Hours night = *Hours::parse("22:00-6:30");
  EXPECT_TRUE(night.contains(*parse_clock("2026-03-01 23:59")));
  EXPECT_TRUE(night.contains(*parse_clock("2026-03-01 06:29:59")));
  EXPECT_FALSE(night.contains(*parse_clock("2026-03-01 06:30")));
  for (const char* wrong : {"22-6", "22:00", "25:00-01:00", "08:00-08:00", "08:00-09:00pm"}) {
    EXPECT_FALSE(Hours::parse(wrong)) << wrong;
  }
}

TEST(Clock, ReadsIso8601Only) {
  EXPECT_EQ(parse_clock("1970-01-02T01:00:01.5+01:00"), 86401.5);
  EXPECT_EQ(parse_clock("1970-01-01T00:00-0530"), 19800);
  EXPECT_EQ(local_text(*parse_clock("2026-07-01 7:30")), "2026-07-01 07:30:00");
  for (const char* wrong : {"01/02/2026", "2026-02-30", "07:30", ""}) EXPECT_FALSE(parse_clock(wrong)) << wrong;
}

}  // namespace
}  // namespace stillwatch::events
