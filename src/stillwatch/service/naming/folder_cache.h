#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <tuple>

#include "stillwatch/pipeline/discovery_folder.h"

namespace stillwatch::service {

/// Keeps what has been read of a folder until its groups change, whoever changes them: a page asks for a thousand
/// thumbnails. Any thread may use it.
class FolderCache {
 public:
  explicit FolderCache(pipeline::DiscoveryFolder folder) : folder_(std::move(folder)) {}

  std::shared_ptr<const discover::Catalogue> catalogue();
  std::string thumbnail(int track);

 private:
  void forget_if_changed();

  pipeline::DiscoveryFolder folder_;
  std::mutex mutex_;
  /// The inode, size and time of change of groups.json.
  std::tuple<uint64_t, int64_t, int64_t, int64_t> stamp_;
  std::shared_ptr<const discover::Catalogue> catalogue_;
  std::optional<pipeline::ViewStore> views_;
};

}  // namespace stillwatch::service
