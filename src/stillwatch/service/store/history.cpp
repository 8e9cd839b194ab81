#include "stillwatch/service/store/history.h"

#include <SQLiteCpp/VariadicBind.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>
#include <set>

#include "stillwatch/core/error.h"
#include "stillwatch/core/text.h"
#include "stillwatch/service/store/memory_parts.h"
#include "stillwatch/service/store/schema.h"
#include "stillwatch/service/store/store_reader.h"

namespace stillwatch::service {
namespace {

using Cursor = EventHistory::Cursor;
using Series = StoreReader::Series;
using Stored = EventHistory::Stored;

constexpr const char* kEventsWithSeries = "events CROSS JOIN series ON series.id = events.series";
constexpr size_t kMostIdle = 4;
/// The cost of one seek in an index, in entries read in order.
constexpr size_t kStepsInASeek = 20;

int64_t milliseconds(double seconds) { return std::llround(seconds * 1000); }

std::vector<int64_t> ids_of(const std::vector<const Series*>& series) {
  return {std::from_range, series | std::views::transform(&Series::id)};
}

/// Finds the cursors of a page's events, newest first.
struct PageSearch {
  SQLite::Database& database;
  std::vector<int64_t> series;
  int64_t since;
  Cursor end;
  size_t limit;

  std::string in_time() const {
    return std::format(
        "milliseconds BETWEEN {0} AND {1} AND (milliseconds < {1} OR id < {2}) "
        "ORDER BY milliseconds DESC, id DESC",
        since, end.milliseconds, end.id);
  }

  /// Scans all events, newest first. Nothing if `steps` of them do not fill the page.
  std::optional<std::vector<Cursor>> through_time(size_t steps) const {
    SQLite::Statement row(database,
                          "SELECT milliseconds, id, series FROM events INDEXED BY by_time WHERE " + in_time());
    std::vector<Cursor> places;
    while (places.size() < limit && row.executeStep()) {
      if (steps-- == 0) return std::nullopt;
      if (!std::ranges::binary_search(series, row.getColumn(2).getInt64())) continue;
      places.push_back({row.getColumn(0).getInt64(), row.getColumn(1).getInt64()});
    }
    return places;
  }

  /// Seeks in each series, which SQLite leaves as soon as its events are too old for the page.
  std::vector<Cursor> through_series() const {
    SQLite::Statement row(
        database,
        std::format("SELECT milliseconds, id FROM events INDEXED BY in_order WHERE series IN ({}) AND {} LIMIT {}",
                    join(series, ","), in_time(), limit));
    std::vector<Cursor> places;
    while (row.executeStep()) places.push_back({row.getColumn(0).getInt64(), row.getColumn(1).getInt64()});
    return places;
  }
};

std::vector<Stored> read_page(StoreReader& reader, const EventFilter& filter, std::optional<Cursor> before, int limit) {
  Cursor end{milliseconds(filter.until), 0};
  if (before && before->milliseconds < end.milliseconds) end = *before;
  const PageSearch search{reader.database(), ids_of(reader.series(filter)), milliseconds(filter.since), end,
                          static_cast<size_t>(limit)};
  if (search.series.empty()) return {};

  // Scanning by time is quicker unless matching events are rare. It is abandoned once it has taken as long as seeking
  // by series would, so the cost at most doubles.
  const size_t steps = kStepsInASeek * (search.series.size() + search.limit);
  const bool promising = search.limit * reader.series_count() / search.series.size() < steps;
  std::optional<std::vector<Cursor>> places = promising ? search.through_time(steps) : std::nullopt;
  if (!places) places = search.through_series();

  SQLite::Statement record(reader.database(),
                           std::format("SELECT {} FROM {} WHERE events.id = ?", kRecordColumn, kEventsWithSeries));
  std::vector<Stored> stored;
  for (const Cursor& place : *places) {
    record.bind(1, place.id);
    record.executeStep();
    stored.push_back({place, record.getColumn(0).getString()});
    record.reset();
  }
  return stored;
}

std::vector<EventHistory::Count> read_counts(StoreReader& reader, const EventFilter& filter, double interval,
                                             size_t limit, const std::vector<std::string>& by) {
  std::map<std::vector<std::string>, std::vector<int64_t>> groups;
  for (const Series* series : reader.series(filter)) {
    std::vector<std::string> facets = series->facets;
    for (size_t i = 0; i < kFacets.size(); ++i) {
      if (!std::ranges::contains(by, kFacets[i])) facets[i].clear();
    }
    groups[facets].push_back(series->id);
  }

  // One range of the index for each series and interval, where GROUP BY would sort every event.
  const std::string range =
      "FROM events INDEXED BY in_order WHERE series = ?1 AND milliseconds >= ?2 AND milliseconds < ?3";
  SQLite::Statement first(reader.database(), "SELECT min(milliseconds) " + range);
  SQLite::Statement total(reader.database(), "SELECT count(*), count(dwell), total(dwell) " + range);
  const auto run = [](SQLite::Statement& statement, int64_t series, int64_t from, int64_t to) {
    statement.reset();
    SQLite::bind(statement, series, from, to);
    statement.executeStep();
    return !statement.isColumnNull(0);
  };
  const int64_t since = milliseconds(filter.since);
  const int64_t until = milliseconds(filter.until);
  const int64_t step = milliseconds(interval);
  struct Sum {
    int64_t events = 0;
    int64_t dwells = 0;
    double seconds = 0;
  };
  std::vector<EventHistory::Count> counts;
  for (const auto& [facets, members] : groups) {
    std::map<int64_t, Sum> sums;
    for (const int64_t series : members) {
      for (int64_t start = since; run(first, series, start, until);) {
        // Intervals with events tend to follow one another, so the next event is sought only after one without.
        start += (first.getColumn(0).getInt64() - start) / step * step;
        for (; run(total, series, start, std::min(start + step, until)) && total.getColumn(0).getInt64() > 0;
             start += step) {
          Sum& sum = sums[start];
          sum.events += total.getColumn(0).getInt64();
          sum.dwells += total.getColumn(1).getInt64();
          sum.seconds += total.getColumn(2).getDouble();
          require(counts.size() + sums.size() <= limit,
                  "more than {} rows: ask for a longer interval, a shorter time or fewer events", limit);
        }
      }
    }
    for (const auto& [start, sum] : sums) {
      counts.push_back({static_cast<double>(start) / 1000, facets, sum.events,
                        sum.dwells > 0 ? std::optional(sum.seconds / static_cast<double>(sum.dwells)) : std::nullopt});
    }
  }
  std::ranges::stable_sort(counts, {}, &EventHistory::Count::start);
  return counts;
}

std::map<std::string, std::vector<std::string>> read_facets(StoreReader& reader) {
  SQLite::Statement any(reader.database(), "SELECT 1 FROM events WHERE series = ? LIMIT 1");
  std::vector<std::set<std::string_view>> found(kFacets.size());
  for (const Series* series : reader.series({})) {
    // Retention may have emptied it, which is worth finding out only if it has a new value.
    bool adds = false;
    for (size_t i = 0; i < found.size(); ++i) adds = adds || !found[i].contains(series->facets[i]);
    if (!adds) continue;
    any.reset();
    any.bind(1, series->id);
    if (!any.executeStep()) continue;
    for (size_t i = 0; i < found.size(); ++i) found[i].insert(series->facets[i]);
  }
  std::map<std::string, std::vector<std::string>> values;
  for (size_t i = 0; i < found.size(); ++i) {
    found[i].erase("");
    values[kFacets[i]] = {found[i].begin(), found[i].end()};
  }
  return values;
}

}  // namespace

EventHistory::EventHistory(std::filesystem::path file) : file_(std::move(file)) {}
EventHistory::~EventHistory() = default;

template <class Query>
auto EventHistory::read(const Query& query) const {
  std::unique_lock lock(mutex_);
  const int generation = generation_;
  std::unique_ptr<StoreReader> reader;
  if (!idle_.empty()) {
    reader = std::move(idle_.back());
    idle_.pop_back();
  }
  lock.unlock();
  try {
    if (!reader) reader = std::make_unique<StoreReader>(file_);
    std::optional<SQLite::Transaction> one_view(reader->database());
    auto result = query(*reader);
    one_view.reset();
    lock.lock();
    if (generation == generation_ && idle_.size() < kMostIdle) idle_.push_back(std::move(reader));
    return result;
  } catch (const SQLite::Exception& error) {
    lock.lock();
    if (generation == generation_ && is_damage(error)) damage_ = error.what();
    throw;
  }
}

std::optional<std::string> EventHistory::damage() const {
  const std::lock_guard lock(mutex_);
  return damage_;
}

void EventHistory::reopen() {
  const std::lock_guard lock(mutex_);
  ++generation_;
  idle_.clear();
  damage_.reset();
}

std::vector<Stored> EventHistory::page(const EventFilter& filter, std::optional<Cursor> before, int limit) const {
  return read([&](StoreReader& reader) { return read_page(reader, filter, before, limit); });
}

std::vector<EventHistory::Count> EventHistory::counts(const EventFilter& filter, double interval, size_t limit,
                                                      const std::vector<std::string>& by) const {
  return read([&](StoreReader& reader) { return read_counts(reader, filter, interval, limit, by); });
}

std::map<std::string, std::vector<std::string>> EventHistory::facets() const { return read(read_facets); }

std::vector<Announcement> EventHistory::after(int64_t id, int limit) const {
  return read([&](StoreReader& reader) {
    SQLite::Statement row(
        reader.database(),
        std::format(
            "SELECT events.id, camera, kind, alarm, {} FROM {} WHERE events.id > {} ORDER BY events.id LIMIT {}",
            kRecordColumn, kEventsWithSeries, id, limit));
    std::vector<Announcement> stored;
    while (row.executeStep()) {
      stored.push_back({row.getColumn(0).getInt64(), row.getColumn(1).getString(),
                        events::kind_named(row.getColumn(2).getString()).value_or(events::Kind::appeared),
                        row.getColumn(3).getInt() != 0, row.getColumn(4).getString()});
    }
    return stored;
  });
}

std::optional<EventHistory::Snapshot> EventHistory::snapshot(int64_t event) const {
  return read([&](StoreReader& reader) {
    SQLite::Statement row(
        reader.database(),
        std::format("SELECT camera, jpeg FROM {} JOIN snapshots ON snapshots.id = snapshot WHERE events.id = {}",
                    kEventsWithSeries, event));
    return row.executeStep() ? std::optional(Snapshot{row.getColumn(0).getString(), row.getColumn(1).getString()})
                             : std::nullopt;
  });
}

std::optional<Size> EventHistory::picture_size(const std::string& camera) const {
  return read([&](StoreReader& reader) {
    SQLite::Statement row(reader.database(), R"(
        SELECT record ->> 'width', record ->> 'height' FROM events INDEXED BY in_order
        WHERE series IN (SELECT id FROM series WHERE camera = ? AND kind = 'appeared') AND json_valid(record) LIMIT 1)");
    row.bind(1, camera);
    return row.executeStep() ? std::optional(Size{row.getColumn(0).getInt(), row.getColumn(1).getInt()}) : std::nullopt;
  });
}

EventHistory::Left EventHistory::left_by_last_run() const {
  return read([](StoreReader& reader) {
    SQLite::Database& database = reader.database();
    Left left;
    if (database.tableExists("events"))
      left.newest = database.execAndGet("SELECT coalesce(max(seq), 0) FROM sqlite_sequence").getInt64();
    if (!database.tableExists("outputs")) return left;  // An earlier version's, on a disk too full to migrate it.
    for (SQLite::Statement row(database, "SELECT name, delivered FROM outputs"); row.executeStep();)
      left.outputs[row.getColumn(0).getString()] = row.getColumn(1).getInt64();
    for (SQLite::Statement row(database, "SELECT camera, part, content FROM memories"); row.executeStep();)
      set_part(left.cameras[row.getColumn(0).getString()], row.getColumn(1).getInt(), row.getColumn(2).getString());
    return left;
  });
}

}  // namespace stillwatch::service
