#pragma once

#include <SQLiteCpp/SQLiteCpp.h>

#include <string>
#include <vector>

#include "stillwatch/service/store/history.h"

namespace stillwatch::service {

/// A connection that reads the file of an EventStore, and knows its series. It serves one thread at a time.
class StoreReader {
 public:
  struct Series {
    int64_t id = 0;
    bool alarm = false;
    /// In the order of kFacets.
    std::vector<std::string> facets;
  };

  explicit StoreReader(const std::filesystem::path& file);

  SQLite::Database& database() { return *database_; }
  /// Those that pass, in order of id. They last until the next call.
  std::vector<const Series*> series(const EventFilter& filter);
  /// How many there were at the last call of series().
  size_t series_count() const { return series_.size(); }

 private:
  std::unique_ptr<SQLite::Database> database_;
  /// A series is never changed or removed, so only new ones have to be read.
  std::vector<Series> series_;
};

}  // namespace stillwatch::service
