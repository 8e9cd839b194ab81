#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "stillwatch/pipeline/camera/camera_memory.h"
#include "stillwatch/service/store/announcement.h"

namespace stillwatch::service {

/// The columns that events can be filtered and grouped by.
inline const std::vector<std::string> kFacets = {"camera", "kind", "label", "zone", "line", "direction", "state"};

struct EventFilter {
  /// For some of kFacets, the values that pass.
  std::map<std::string, std::vector<std::string>> values;
  std::optional<bool> alarm;
  /// Seconds since 1970; from `since` up to, not including, `until`.
  double since = 0;
  double until = 1e12;
};

class StoreReader;

/// Reads what an EventStore has written. Any number of threads may use it, and none of them holds up the writing.
class EventHistory {
 public:
  /// A place in the order of events.
  struct Cursor {
    int64_t milliseconds = 0;
    int64_t id = 0;
  };
  struct Stored {
    Cursor place;
    std::string record;  ///< JSON.
  };
  struct Count {
    double start = 0;
    /// In the order of kFacets; empty where one does not apply.
    std::vector<std::string> facets;
    int64_t count = 0;
    std::optional<double> mean_dwell;
  };

  struct Snapshot {
    std::string camera;
    std::string jpeg;
  };
  /// The id of the newest event, and the last Checkpoint.
  struct Left {
    int64_t newest = 0;
    std::map<std::string, int64_t> outputs;
    std::map<std::string, pipeline::CameraMemory> cameras;
  };

  explicit EventHistory(std::filesystem::path file);
  ~EventHistory();

  /// Newest first.
  std::vector<Stored> page(const EventFilter& filter, std::optional<Cursor> before, int limit) const;
  /// Those stored after the event `id`, oldest first.
  std::vector<Announcement> after(int64_t id, int limit) const;
  /// As it was stored. Show it only through StoredPrivacy.
  std::optional<Snapshot> snapshot(int64_t event) const;
  /// For each `interval` seconds from filter.since that has any, in order. Events that differ only in facets
  /// that are not among `by` count together. Throws a UsageError past `limit` rows.
  std::vector<Count> counts(const EventFilter& filter, double interval, size_t limit,
                            const std::vector<std::string>& by = kFacets) const;
  /// The values that each facet has among the stored events.
  std::map<std::string, std::vector<std::string>> facets() const;
  /// The size of a camera's pictures, as one of its events recorded it.
  std::optional<Size> picture_size(const std::string& camera) const;
  Left left_by_last_run() const;

  /// How the file has turned out to be damaged, since the last reopen().
  std::optional<std::string> damage() const;
  /// Call it when the file may have become another.
  void reopen();

 private:
  /// Calls `query` with a connection in one transaction. It is kept for the next, since opening one costs more than
  /// most requests.
  template <class Query>
  auto read(const Query& query) const;

  std::filesystem::path file_;
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<StoreReader>> idle_;
  mutable std::optional<std::string> damage_;
  int generation_ = 0;
};

}  // namespace stillwatch::service
