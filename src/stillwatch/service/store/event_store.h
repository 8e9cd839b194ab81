#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stillwatch/pipeline/camera/camera_memory.h"
#include "stillwatch/service/store/announcement.h"
#include "stillwatch/service/store/disk_room.h"
#include "stillwatch/service/store/trimmer.h"

namespace stillwatch::service {

/// The events of one look.
struct Moment {
  std::vector<events::Event> events;
  /// A JPEG for each of the first events, or null; several may share one. An event of a track that has none shows the
  /// track's last. One that has replaces that in the track's earlier events, unless they are alarms.
  std::vector<std::shared_ptr<const std::string>> snapshots;
};

/// What a service goes on from after a restart. It is stored with the events that led to it, or not at all.
struct Checkpoint {
  /// By name. A camera that is not among them stays as it was stored.
  std::map<std::string, pipeline::CameraMemory> cameras;
  /// The id of the last event that each output has taken.
  std::map<std::string, int64_t> outputs;
};

/// Writes events and their snapshots to one SQLite file. It serves one thread; EventHistory reads the file from others.
/// Where the disk is full it makes room, and where the file is damaged it begins a new one.
class EventStore {
 public:
  /// Throws only a NewerFormat. `reopened` is called whenever the file may have become another.
  explicit EventStore(std::filesystem::path file, std::function<void()> reopened = [] {});
  ~EventStore();

  void set_retention(Retention retention) { retention_ = retention; }
  /// Stores all or, throwing, none. They are on the disk when it returns. `now` is the host's clock, and `steady` one
  /// that does not jump.
  std::vector<Announcement> add(const std::vector<Moment>& moments, const Checkpoint& checkpoint, double now,
                                double steady);
  /// Removes some of what is too much, or was too old at the last add(). False when there is no more to remove.
  bool trim();
  /// For damage that a reader has met.
  void replace_damaged(const std::string& cause);

  Reach reach();
  /// Whether something has gone for want of room since the last call.
  bool take_shed() { return std::exchange(shed_, false); }
  /// Whether counts and alarms alone are over the limit on size.
  bool is_oversized() const { return oversized_; }

 private:
  using TrackKey = std::pair<std::string, int>;
  using Portraits = std::map<TrackKey, int64_t>;

  SQLite::Database& database();
  /// Runs `work`, and again after each thing that may cure its failure. It needs about `bytes` of room.
  void with_recovery(int64_t bytes, const std::function<void()>& work);
  void limit_growth(bool limited);
  void insert(const Moment& moment, int64_t& id, Portraits& portraits, std::vector<Announcement>& announcements);
  void save(const Checkpoint& checkpoint);

  std::filesystem::path file_;
  std::function<void()> reopened_;
  DiskRoom room_;
  Retention retention_;
  std::unique_ptr<SQLite::Database> database_;
  std::optional<Trimmer> trimmer_;
  std::optional<double> steady_;
  /// The snapshot of each track that is in view.
  Portraits portraits_;
  /// What the file holds, where that is known.
  Checkpoint saved_;
  bool has_saved_outputs_ = false;
  bool shed_ = false;
  bool oversized_ = false;
};

}  // namespace stillwatch::service
