#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stillwatch/events/event.h"
#include "stillwatch/service/config/config.h"

namespace SQLite {  // NOLINT(readability-identifier-naming)
class Database;
}

namespace stillwatch::service {

/// The events of one look, and the JPEG that they share, which may be empty.
struct Moment {
  std::vector<events::Event> events;
  std::string snapshot;
};

/// An event as it is passed on.
struct Announcement {
  std::optional<int64_t> id;  ///< Nothing if it could not be stored.
  std::string camera;
  events::Kind kind = events::Kind::appeared;
  bool alarm = false;
  std::string record;  ///< JSON.

  static Announcement of(const events::Event& event, std::optional<int64_t> id, bool has_snapshot);
};

/// Writes events and their snapshots to one SQLite file. It serves one thread; EventHistory reads the file from others.
class EventStore {
 public:
  /// Throws if the file is a newer version's, or no database. A full disk is no error until something is written.
  explicit EventStore(std::filesystem::path file);
  ~EventStore();

  /// Stores all or, throwing, none. They are on the disk when it returns.
  std::vector<Announcement> add(const std::vector<Moment>& moments);
  /// Removes some of what is too old at `now` or too much, oldest first. False when there is no more to remove.
  bool trim(const Retention& retention, double now);

 private:
  SQLite::Database& database();

  std::filesystem::path file_;
  std::unique_ptr<SQLite::Database> database_;
};

}  // namespace stillwatch::service
