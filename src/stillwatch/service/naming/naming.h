#pragma once

#include <atomic>
#include <mutex>

#include "stillwatch/discover/gatherer.h"
#include "stillwatch/pipeline/discovery_folder.h"
#include "stillwatch/service/cameras/frame_observer.h"
#include "stillwatch/service/naming/folder_cache.h"

namespace stillwatch::service {

/// Gathers the cameras' tracks into a folder of `stillwatch discover`, and keeps them grouped. The cameras take up the
/// names in that folder by themselves.
class Naming {
 public:
  /// Gathering pauses at so many, which bounds the folder's size and the time that grouping takes.
  static constexpr int kMaxTracks = 10'000;

  Naming(const Config& config, const Site& site, nets::RuntimeOptions runtime);

  const pipeline::DiscoveryFolder& folder() const { return folder_; }
  FolderCache& cache() { return cache_; }
  bool is_gathering() const { return gathering_; }
  /// The setting survives a restart.
  void set_gathering(bool gathering);
  /// Why tracks cannot be gathered, or nothing.
  std::string problem() const;

 private:
  struct Run {
    discover::Gatherer gatherer;
    discover::Footage footage;
  };

  void round(const std::vector<FrameObserver::Look>& looks, const Progress& progress);
  void gather(const std::vector<FrameObserver::Look>& looks);
  void keep(const discover::Footage& footage, std::vector<discover::SeenTrack> tracks);
  void save(const Progress& progress);
  void set_problem(std::string problem);

  const pipeline::DiscoveryFolder folder_;
  FolderCache cache_;
  /// Gathering is on while it exists.
  const std::filesystem::path switch_file_;
  std::atomic<bool> gathering_;
  mutable std::mutex mutex_;
  std::string problem_;

  // Used only by the observer's thread.
  nets::RuntimeOptions runtime_;
  std::optional<discover::Describer> describer_;
  std::map<std::string, Run> runs_;
  std::vector<pipeline::Gathered> unsaved_;
  std::optional<int> tracks_;
  bool is_checked_;
  double save_at_ = 0;
  double retry_at_ = 0;
  FrameObserver observer_;
};

}  // namespace stillwatch::service
