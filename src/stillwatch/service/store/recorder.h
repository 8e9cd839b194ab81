#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "stillwatch/service/store/event_store.h"
#include "stillwatch/service/store/feed.h"
#include "stillwatch/service/store/outbox.h"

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
    Reach reach;
  };

  /// `outputs` are as for Outbox::set_outputs().
  Recorder(const std::filesystem::path& file, Retention retention, const std::vector<std::string>& outputs);
  /// Stores what is still waiting.
  ~Recorder();

  /// `memory` is the camera's after these events, of which there may be none. It never waits for the disk.
  void add(const std::string& camera, Moment moment, pipeline::CameraMemory memory);
  /// The newest of each camera that has ever run.
  std::map<std::string, pipeline::CameraMemory> memories() const;
  pipeline::CameraMemory memory_of(const std::string& camera) const;
  void set_retention(Retention retention);

  const EventHistory& history() const { return history_; }
  const Feed& feed() const { return feed_; }
  Outbox& outbox() { return outbox_; }
  Status status() const;

 private:
  void run();
  /// The seconds after which it writes although there is no event. It needs the lock.
  double patience() const;
  /// Reads what the last run left. Throws if that cannot be done yet.
  void load();
  void record(const std::vector<Moment>& moments, Checkpoint checkpoint);
  /// False once there is no more to do for now.
  bool tidy();
  void announce(std::vector<Announcement> announcements);
  void announce_unstored(const std::vector<Moment>& moments, const std::string& problem);

  EventHistory history_;
  Feed feed_;
  Outbox outbox_;
  // Used only by the thread.
  EventStore store_;
  bool loaded_ = false;
  double recorded_at_ = 0;
  std::optional<double> reach_logged_at_;
  bool has_reach_ = false;
  bool said_oversized_ = false;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Moment> waiting_;
  std::map<std::string, pipeline::CameraMemory> memories_;
  std::set<std::string> unsaved_;
  Retention retention_;
  Status status_;
  bool closing_ = false;
  std::jthread thread_;
};

}  // namespace stillwatch::service
