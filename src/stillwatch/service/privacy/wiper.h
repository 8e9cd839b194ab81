#pragma once

#include <mutex>
#include <thread>

#include "stillwatch/pipeline/discovery_folder.h"
#include "stillwatch/service/privacy/stored_pictures.h"
#include "stillwatch/service/store/data_folder.h"

namespace stillwatch::service {

/// Makes the privacy masks black in the files themselves, on a thread of its own: in snapshots, taught frames, gathered
/// thumbnails and the cut-outs of each camera's own detector. Any thread may call it.
class Wiper {
 public:
  struct Status {
    bool running = false;
    int64_t checked = 0;  ///< Pictures and files, by the newest run.
    std::string error;    ///< The first that it met. It goes on with the other files.
  };

  Wiper(const DataFolder& data, pipeline::DiscoveryFolder names) : data_(data), names_(std::move(names)) {}

  /// Throws a UsageError if it is running.
  void start(StoredPrivacy privacy);
  Status status() const;

 private:
  void run(const StoredPrivacy& privacy, const std::stop_token& stop);

  const DataFolder& data_;
  const pipeline::DiscoveryFolder names_;
  mutable std::mutex mutex_;
  Status status_;
  std::jthread thread_;
};

}  // namespace stillwatch::service
