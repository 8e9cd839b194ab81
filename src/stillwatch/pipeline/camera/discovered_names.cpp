#include "stillwatch/pipeline/camera/discovered_names.h"

#include <spdlog/spdlog.h>

#include <utility>

#include "stillwatch/core/timing.h"
#include "stillwatch/pipeline/discovery_folder.h"

namespace stillwatch::pipeline {

DiscoveredNames::DiscoveredNames(std::filesystem::path folder, const nets::RuntimeOptions& runtime)
    : folder_(std::move(folder)), describer_(runtime) {
  load_if_changed();
}

void DiscoveredNames::load_if_changed() const {
  checked_at_ = wall_seconds();
  const DiscoveryFolder folder(folder_);
  std::error_code missing;
  const auto written_at = std::filesystem::last_write_time(folder.groups_path(), missing);
  if (std::exchange(written_at_, written_at) == written_at) return;
  LearnedNames names = folder.names();
  // If tracks were only added, keep the recogniser: a new one makes every camera classify its tracks again.
  if (names.digest == digest_) return;
  if (names.recogniser->needs_look()) describer_.load();
  digest_ = names.digest;
  const std::lock_guard lock(mutex_);
  recogniser_ = std::move(names.recogniser);
}

std::shared_ptr<const discover::Recogniser> DiscoveredNames::recogniser() const {
  if (const std::unique_lock loading(loading_, std::try_to_lock); loading && wall_seconds() >= checked_at_ + 1) {
    try {
      load_if_changed();
    } catch (const std::exception& error) {
      spdlog::warn("keeping the names as they were: {}", error.what());
    }
  }
  const std::lock_guard lock(mutex_);
  return recogniser_;
}

}  // namespace stillwatch::pipeline
