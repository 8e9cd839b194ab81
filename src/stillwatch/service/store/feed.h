#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "stillwatch/service/store/announcement.h"

namespace stillwatch::service {

/// The latest announcements. Each output reads them at its own speed, so none can hold up the others or the cameras.
class Feed {
 public:
  /// How far one output has read.
  struct Place {
    int64_t next = 0;
    /// How many went by before it could read them.
    int64_t missed = 0;
  };
  static constexpr size_t kKept = 10000;

  void add(std::vector<Announcement> announcements);
  /// The place after the newest.
  Place end() const;
  /// The announcement at `place`, which moves on; or null if none comes within `seconds`.
  std::shared_ptr<const Announcement> next(Place& place, double seconds = 0) const;

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable added_;
  std::deque<std::shared_ptr<const Announcement>> kept_;
  int64_t first_ = 0;
};

}  // namespace stillwatch::service
