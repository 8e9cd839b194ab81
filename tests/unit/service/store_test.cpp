#include <nlohmann/json.hpp>
#include <random>

#include "stillwatch/core/json.h"
#include "stillwatch/service/store/event_store.h"
#include "stillwatch/service/store/feed.h"
#include "stillwatch/service/store/history.h"
#include "stillwatch/service/store/outbox.h"
#include "support.h"

namespace stillwatch::service {
namespace {

using events::Kind;

constexpr double kDay = 86400;

std::shared_ptr<const std::string> jpeg_of_size(size_t bytes, char filling = 'x') {
  return std::make_shared<std::string>(bytes, filling);
}

events::Event event_of_track(Kind kind, int track, bool alarm = false) {
  return {.kind = kind,
          .camera = "gate",
          .object = Object{.label = "car", .track = track},
          .alarms = std::vector<std::string>(alarm ? 1 : 0, "rule")};
}

class Store : public ::testing::Test {
 protected:
  ScratchFolder folder;
  EventStore store{folder / "events.sqlite"};
  EventHistory history{folder / "events.sqlite"};

  std::vector<Announcement> add(const std::vector<Moment>& moments, double now = 0, double steady = 0) {
    return store.add(moments, {}, now, steady);
  }
  std::vector<Announcement> kept_under(const Retention& retention) {
    store.set_retention(retention);
    while (store.trim()) {
    }
    return history.after(0, 100000);
  }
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
  add({all});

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
  add({{{{.kind = Kind::left, .time = 1, .camera = "rare", .dwell = 2}}}});
  EXPECT_THAT(history.facets().at("camera"), ::testing::ElementsAre("rare"));
  add({{std::vector<events::Event>(300, {.kind = Kind::moved, .time = 2, .camera = "busy"})}});
  add({{{{.kind = Kind::left, .time = 3, .camera = "new", .dwell = 5}}}});

  EXPECT_THAT(history.facets().at("camera"), ::testing::ElementsAre("busy", "new", "rare"));
  const auto page = history.page({.values = {{"kind", {"left"}}}}, {}, 3);
  ASSERT_EQ(page.size(), 2);
  EXPECT_EQ(page[1].place.id, 1);
  const auto together = history.counts({}, 10, 10, {"zone"});
  ASSERT_EQ(together.size(), 1);
  EXPECT_EQ(together[0].count, 302);
  EXPECT_EQ(together[0].mean_dwell, 3.5);
}

TEST_F(Store, AgeTakesTheOldestAndNoIdIsUsedAgain) {
  for (int day = 1; day <= 100; ++day) {
    const auto jpeg = jpeg_of_size(100);
    add({{{{.time = day * kDay}, {.time = day * kDay}}, {jpeg, jpeg}}}, day * kDay, day * kDay);
  }
  EXPECT_EQ(kept_under({.max_days = 59.5}).size(), 120);
  EXPECT_FALSE(history.snapshot(80));
  EXPECT_TRUE(history.snapshot(82));
  EXPECT_TRUE(kept_under({.max_days = -1}).empty());
  EXPECT_TRUE(history.facets().at("kind").empty());
  EXPECT_EQ(add({{{{}}}}).front().id, 201);
}

TEST_F(Store, AWrongClockAgesNothingAndWhatItStampsStillExpires) {
  constexpr double kToday = 20000 * kDay;
  double running = 0;
  for (const double wrong : {0.0, 40 * kDay, -kToday + kDay, 0.0}) {
    running += kDay;
    add({{{{.time = kToday + running + wrong}}}}, kToday + running + wrong, running);
    EXPECT_EQ(kept_under({}).size(), running / kDay);
  }
  for (const int days : {30, 31, 32, 33, 34}) {
    running = (days + 0.5) * kDay;
    add({}, kToday + running, running);
    EXPECT_EQ(kept_under({}).size(), 34 - days);
  }
}

TEST_F(Store, SizeTakesPicturesFirstThoseOfAlarmsLastAndNoCount) {
  for (int track = 1; track <= 100; ++track)
    add({{{event_of_track(Kind::crossed, track, track % 5 == 0)}, {jpeg_of_size(50000)}}});
  const auto pictures = [&](const std::vector<Announcement>& events, bool alarm) {
    return std::ranges::count_if(events, [&](const Announcement& event) {
      EXPECT_EQ(history.snapshot(*event.id).has_value(), Json::parse(event.record).at("snapshot").is_string());
      return event.alarm == alarm && history.snapshot(*event.id);
    });
  };
  std::vector<Announcement> kept = kept_under({.max_megabytes = 2});
  EXPECT_EQ(pictures(kept, true), 20);
  EXPECT_THAT(pictures(kept, false), testing::AllOf(testing::Ge(12), testing::Le(20)));
  EXPECT_TRUE(history.snapshot(99));
  kept = kept_under({.max_megabytes = 0.6});
  EXPECT_EQ(kept.size(), 100);
  EXPECT_EQ(pictures(kept, false), 0);
  EXPECT_THAT(pictures(kept, true), testing::AllOf(testing::Ge(6), testing::Le(12)));
  EXPECT_LE(std::filesystem::file_size(folder / "events.sqlite"), 600000);
}

TEST_F(Store, WhereEventsAloneAreTooManyTheyLoseTheirBoxesAndStillCount) {
  Moment many;
  for (int track = 1; track <= 6000; ++track)
    many.events.push_back(event_of_track(Kind::crossed, track, track % 100 == 0));
  many.events[0].line = "kerb \"é\"";
  const std::vector<Announcement> stored = add({many});
  const std::vector<Announcement> kept = kept_under({.max_megabytes = 0.8});
  EXPECT_FALSE(store.is_oversized());
  EXPECT_EQ(history.counts({}, 10, 10, {"kind"}).at(0).count, 6000);
  EXPECT_EQ(kept.at(99).record, stored[99].record);
  EXPECT_EQ(kept.back().record, stored.back().record);
  Json first = Json::parse(stored[0].record);
  for (const char* key : {"box", "source", "score", "track", "width", "height"}) first.erase(key);
  EXPECT_EQ(Json::parse(kept[0].record), first);
  EXPECT_EQ(kept_under({.max_megabytes = 0.01}).size(), 6000);
  EXPECT_TRUE(store.is_oversized());
}

TEST_F(Store, ATrackHasOnePictureAndAnAlarmKeepsItsOwn) {
  const auto both = jpeg_of_size(1, 'a');
  add({{{event_of_track(Kind::appeared, 1), event_of_track(Kind::appeared, 2)}, {both, both}}});
  add({{{event_of_track(Kind::entered, 1)}}, {{event_of_track(Kind::crossed, 1, true)}, {jpeg_of_size(1, 'b')}}});
  add({{{event_of_track(Kind::crossed, 1, true)}, {jpeg_of_size(1, 'c')}}, {{event_of_track(Kind::left, 1)}}});
  std::string shown;
  for (int id = 1; id <= 6; ++id) shown += history.snapshot(id).value().jpeg;
  EXPECT_EQ(shown, "cacbcc");
}

TEST_F(Store, TheOutboxGivesStoredAndUnstoredEventsInOrderAndResumes) {
  Outbox outbox(history);
  outbox.set_outputs({"webhook a"});
  outbox.add(add({{{{.camera = "1"}}}}));
  outbox.add({{.camera = "2"}});
  outbox.add(add({{{{.camera = "3"}, {.camera = "4"}}}}));
  const auto read = [](Outbox& from, const std::string& name, size_t confirmed) {
    Outbox::Reader reader(from, name, name);
    std::string cameras;
    while (const std::optional<Outbox::Entry> entry = reader.next(0)) {
      cameras += entry->event.camera;
      if (cameras.size() <= confirmed) reader.confirm(entry->after, true);
    }
    return cameras;
  };
  EXPECT_EQ(read(outbox, "webhook a", 3), "1234");
  Checkpoint checkpoint;
  checkpoint.outputs = outbox.places();
  store.add({}, checkpoint, 0, 0);

  Outbox restarted(history);
  restarted.set_outputs({"webhook corrected", "mqtt"});
  restarted.load(history.left_by_last_run().newest, history.left_by_last_run().outputs);
  EXPECT_EQ(read(restarted, "webhook corrected", 0), "4");
  EXPECT_EQ(read(restarted, "mqtt", 0), "");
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
