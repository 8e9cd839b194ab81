#include "stillwatch/service/store/history.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "stillwatch/core/error.h"

namespace stillwatch::service {
namespace {

SQLite::Database open(const std::filesystem::path& file) { return {file.string(), SQLite::OPEN_READONLY, 2000}; }

int64_t milliseconds(double seconds) { return std::llround(seconds * 1000); }

/// The ids of the series that pass, by their facets. Alarms and other events have a series each.
std::map<std::vector<std::string>, std::vector<int64_t>> series_of(SQLite::Database& db, const EventFilter& filter) {
  std::map<std::vector<std::string>, std::vector<int64_t>> series;
  SQLite::Statement row(db, fmt::format("SELECT id, alarm, {} FROM series", fmt::join(kFacets, ", ")));
  while (row.executeStep()) {
    bool passes = !filter.alarm || *filter.alarm == (row.getColumn(1).getInt() != 0);
    std::vector<std::string> facets;
    for (const std::string& facet : kFacets) {
      facets.push_back(row.getColumn(static_cast<int>(facets.size()) + 2).getString());
      passes =
          passes && (!filter.values.contains(facet) || std::ranges::count(filter.values.at(facet), facets.back()) > 0);
    }
    if (passes) series[facets].push_back(row.getColumn(0).getInt64());
  }
  return series;
}

std::vector<EventHistory::Stored> read_all(SQLite::Statement& row) {
  std::vector<EventHistory::Stored> stored;
  while (row.executeStep()) {
    stored.push_back({{row.getColumn(0).getInt64(), row.getColumn(1).getInt64()}, row.getColumn(2).getString()});
  }
  return stored;
}

}  // namespace

std::vector<EventHistory::Stored> EventHistory::page(const EventFilter& filter, std::optional<Cursor> before,
                                                     int limit) const {
  SQLite::Database db = open(file_);
  std::vector<int64_t> ids;
  for (const auto& [facets, series] : series_of(db, filter)) ids.insert(ids.end(), series.begin(), series.end());
  Cursor end{milliseconds(filter.until), 0};
  if (before && before->milliseconds < end.milliseconds) end = *before;
  // SQLite leaves each series as soon as its events are too old for the page.
  SQLite::Statement row(db, fmt::format(R"(
      SELECT milliseconds, id, record FROM events WHERE id IN (
        SELECT id FROM events INDEXED BY in_order
        WHERE series IN ({0}) AND milliseconds BETWEEN {1} AND {2} AND (milliseconds < {2} OR id < {3})
        ORDER BY milliseconds DESC, id DESC LIMIT {4})
      ORDER BY milliseconds DESC, id DESC)",
                                        ids.empty() ? "0" : fmt::format("{}", fmt::join(ids, ",")),
                                        milliseconds(filter.since), end.milliseconds, end.id, limit));
  return read_all(row);
}

std::vector<EventHistory::Stored> EventHistory::after(int64_t id, int limit) const {
  const SQLite::Database db = open(file_);
  SQLite::Statement row(
      db, fmt::format("SELECT milliseconds, id, record FROM events WHERE id > {} ORDER BY id LIMIT {}", id, limit));
  return read_all(row);
}

std::optional<std::string> EventHistory::snapshot(int64_t event) const {
  const SQLite::Database db = open(file_);
  SQLite::Statement row(db, "SELECT jpeg FROM snapshots WHERE id = (SELECT snapshot FROM events WHERE id = ?)");
  row.bind(1, event);
  return row.executeStep() ? std::optional(row.getColumn(0).getString()) : std::nullopt;
}

std::vector<EventHistory::Count> EventHistory::counts(const EventFilter& filter, double interval, size_t limit) const {
  SQLite::Database db = open(file_);
  const SQLite::Transaction one_view(db);
  const int64_t since = milliseconds(filter.since);
  const int64_t until = milliseconds(filter.until);
  const int64_t step = milliseconds(interval);
  std::vector<Count> counts;
  // One range of the index for each row, where GROUP BY would sort every event.
  for (const auto& [facets, series] : series_of(db, filter)) {
    const std::string range =
        fmt::format("FROM events INDEXED BY in_order WHERE series IN ({}) AND milliseconds >= ? AND milliseconds < ?",
                    fmt::join(series, ","));
    SQLite::Statement first(db, "SELECT min(milliseconds) " + range);
    SQLite::Statement total(db, "SELECT count(*), avg(dwell) " + range);
    const auto run = [](SQLite::Statement& statement, int64_t from, int64_t to) {
      statement.reset();
      statement.bind(1, from);
      statement.bind(2, to);
      statement.executeStep();
      return !statement.isColumnNull(0);
    };
    for (int64_t start = since; run(first, start, until); start += step) {
      start += (first.getColumn(0).getInt64() - start) / step * step;
      run(total, start, std::min(start + step, until));
      counts.push_back({static_cast<double>(start) / 1000, facets, total.getColumn(0).getInt64(),
                        total.isColumnNull(1) ? std::nullopt : std::optional(total.getColumn(1).getDouble())});
      require(counts.size() <= limit, "more than {} rows: ask for a longer interval, a shorter time or fewer events",
              limit);
    }
  }
  std::ranges::stable_sort(counts, {}, &Count::start);
  return counts;
}

std::map<std::string, std::vector<std::string>> EventHistory::facets() const {
  const SQLite::Database db = open(file_);
  std::map<std::string, std::vector<std::string>> values;
  for (const std::string& facet : kFacets) {
    SQLite::Statement row(db, fmt::format("SELECT DISTINCT {0} FROM series WHERE {0} != '' AND EXISTS "
                                          "(SELECT 1 FROM events WHERE series = series.id) ORDER BY 1",
                                          facet));
    std::vector<std::string>& list = values[facet];
    while (row.executeStep()) list.push_back(row.getColumn(0).getString());
  }
  return values;
}

}  // namespace stillwatch::service
