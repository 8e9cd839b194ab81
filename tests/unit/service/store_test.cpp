#include <random>

#include "stillwatch/service/store/feed.h"
#include "stillwatch/service/store/history.h"
#include "support.h"

namespace stillwatch::service {
namespace {

using events::Kind;

class Store : public ::testing::Test {
 protected:
  ScratchFolder folder;
  EventStore store{folder / "events.sqlite"};
  EventHistory history{folder / "events.sqlite"};
};

TEST_F(Store, PagesAndCountsAgreeWithAPlainScan) {
  std::mt19937 random(1);
  const std::array<std::string, 3> cameras = {"a", "b'; --", "\"c\""};
  // Times repeat and step back, as they do between cameras.
  Moment all;
  for (int i = 0; i < 500; ++i) {
    all.events.push_back({.kind = random() % 2 == 0 ? Kind::exited : Kind::moved,
                          .time = static_cast<double>(random() % 100),
                          .camera = cameras.at(random() % 3),
                          .alarms = std::vector<std::string>(random() % 2, "rule")});
  }
  store.add({all});

  for (int trial = 0; trial < 20; ++trial) {
    EventFilter filter{.values = {{"camera", {cameras.at(random() % 3), cameras.at(random() % 3)}}},
                       .since = static_cast<double>(random() % 50),
                       .until = static_cast<double>(50 + random() % 60)};
    if (trial % 2 == 0) filter.values["kind"] = {"moved"};
    if (trial % 3 == 0) filter.alarm = true;
    std::vector<std::pair<int64_t, int64_t>> expected;
    std::map<double, int64_t> expected_counts;
    for (size_t i = 0; i < all.events.size(); ++i) {
      const events::Event& event = all.events[i];
      if (std::ranges::count(filter.values["camera"], event.camera) == 0 || event.time < filter.since ||
          event.time >= filter.until || (trial % 2 == 0 && event.kind != Kind::moved) ||
          (filter.alarm && event.alarms.empty()))
        continue;
      expected.emplace_back(event.time * 1000, i + 1);
      ++expected_counts[filter.since + 7 * std::floor((event.time - filter.since) / 7)];
    }
    std::ranges::sort(expected, std::greater());

    std::vector<std::pair<int64_t, int64_t>> paged;
    for (auto page = history.page(filter, {}, 13); !page.empty(); page = history.page(filter, page.back().place, 13)) {
      for (const auto& event : page) paged.emplace_back(event.place.milliseconds, event.place.id);
    }
    EXPECT_EQ(paged, expected);
    std::map<double, int64_t> counts;
    for (const EventHistory::Count& row : history.counts(filter, 7, 1000)) counts[row.start] += row.count;
    EXPECT_EQ(counts, expected_counts);
    counts.clear();
    for (const EventHistory::Count& row : history.counts(filter, 7, 1000, {"zone"})) counts[row.start] = row.count;
    EXPECT_EQ(counts, expected_counts);
  }
}

TEST_F(Store, FindsRareEventsBehindManyOthersAndSeriesThatAreNew) {
  store.add({{{{.kind = Kind::left, .time = 1, .camera = "rare", .dwell = 2}}}});
  EXPECT_THAT(history.facets().at("camera"), ::testing::ElementsAre("rare"));
  store.add({{std::vector<events::Event>(300, {.kind = Kind::moved, .time = 2, .camera = "busy"})}});
  store.add({{{{.kind = Kind::left, .time = 3, .camera = "new", .dwell = 5}}}});

  EXPECT_THAT(history.facets().at("camera"), ::testing::ElementsAre("busy", "new", "rare"));
  const auto page = history.page({.values = {{"kind", {"left"}}}}, {}, 3);
  ASSERT_EQ(page.size(), 2);
  EXPECT_EQ(page[1].place.id, 1);
  const auto together = history.counts({}, 10, 10, {"zone"});
  ASSERT_EQ(together.size(), 1);
  EXPECT_EQ(together[0].count, 302);
  EXPECT_EQ(together[0].mean_dwell, 3.5);
}

TEST_F(Store, RetentionTakesTheOldestAndNeverReusesAnId) {
  constexpr double kDay = 86400;
  std::vector<Moment> moments;
  moments.reserve(100);
  for (int day = 1; day <= 100; ++day)
    moments.push_back({{{.time = day * kDay}, {.time = day * kDay}}, std::string(50000, 'x')});
  store.add(moments);
  const auto kept = [&](const Retention& retention) {
    while (store.trim(retention, 100 * kDay)) {
    }
    return history.after(0, 1000);
  };

  EXPECT_EQ(kept({.max_days = 59.5}).size(), 120);
  EXPECT_FALSE(history.snapshot(80));
  const auto within_size = kept({.max_days = 1000, .max_megabytes = 1});
  EXPECT_THAT(within_size.size(), ::testing::AllOf(::testing::Ge(30), ::testing::Le(40)));
  EXPECT_EQ(within_size.back().place.id, 200);
  for (const auto& event : within_size) EXPECT_TRUE(history.snapshot(event.place.id));
  EXPECT_TRUE(kept({.max_days = -1}).empty());
  EXPECT_TRUE(history.facets().at("kind").empty());
  EXPECT_EQ(store.add({moments.front()}).front().id, 201);
}

TEST(Feed, AReaderThatFallsBehindIsToldHowMuchItMissed) {
  Feed feed;
  Feed::Place place = feed.end();
  std::vector<Announcement> many(Feed::kKept + 5);
  many[5].record = "first kept";
  feed.add(many);
  EXPECT_EQ(feed.next(place)->record, "first kept");
  EXPECT_EQ(place.missed, 5);
}

}  // namespace
}  // namespace stillwatch::service
