#pragma once

#include <optional>

#include "stillwatch/service/config/config.h"

namespace SQLite {  // NOLINT(readability-identifier-naming)
class Database;
}

namespace stillwatch::service {

/// How far back each part of the history goes, in seconds since 1970. Unset where there is none.
struct Reach {
  std::optional<double> events;   ///< And so counts and alarms.
  std::optional<double> details;  ///< Boxes and track ids.
  std::optional<double> pictures;
  std::optional<double> alarm_pictures;
};

/// Retention. Age removes events. Size removes pictures, those of alarms last, and the details of events that are no
/// alarms. Each call is one short transaction, and says whether it removed anything.
class Trimmer {
 public:
  explicit Trimmer(SQLite::Database& database) : database_(database) {}

  /// Call it in each transaction that adds events, before they are. `elapsed` is the running time since the last call.
  /// A clock that has jumped, or a long time switched off, begins an epoch: that time does not count towards any age.
  void note_clock(double now, double elapsed, const Retention& retention, int64_t next_id);

  bool remove_old(const Retention& retention);
  /// Towards a file of `most_bytes`.
  bool shrink_to(double most_bytes);
  /// For a disk that is full. With `events_too`, whole events go where there is nothing else, and alarms last.
  bool make_room(bool events_too);

  int64_t used_bytes() const;
  int64_t free_bytes() const;
  Reach reach();

 private:
  bool remove_pictures(double bytes);
  bool remove_details();
  /// The id of the oldest picture that no alarm shows.
  std::optional<int64_t> oldest_ordinary_picture();

  SQLite::Database& database_;
  /// All pictures before this one are those of alarms.
  int64_t ordinary_from_ = 0;
};

}  // namespace stillwatch::service
