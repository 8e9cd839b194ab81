#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "stillwatch/service/store/feed.h"

namespace stillwatch::service {

/// Stores events and only then announces them, on a thread of its own. While the store cannot be written it says so,
/// and announces them without ids.
class Recorder {
 public:
  struct Status {
    std::string problem;  ///< Empty while all is well.
    int64_t unstored = 0;
    /// Since the start, by camera and kind.
    std::map<std::pair<std::string, events::Kind>, int64_t> events;
  };

  Recorder(const std::filesystem::path& file, Retention retention);
  /// Stores what is still waiting.
  ~Recorder();

  /// Never waits for the disk.
  void add(Moment moment);
  void set_retention(Retention retention);
  const Feed& feed() const { return feed_; }
  Status status() const;

 private:
  void run();
  void record(const std::vector<Moment>& moments);
  void announce_unstored(const std::vector<Moment>& moments, const std::string& problem);

  EventStore store_;
  Feed feed_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Moment> waiting_;
  Retention retention_;
  Status status_;
  bool closing_ = false;
  std::jthread thread_;
};

}  // namespace stillwatch::service
