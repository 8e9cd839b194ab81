#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stillwatch/core/progress.h"
#include "stillwatch/pipeline/batch/shard.h"
#include "stillwatch/service/config/config.h"

namespace stillwatch::service {

/// What `stillwatch serve` is given. Whatever is set here overrides the configuration file.
struct ServeOptions {
  /// At most one .toml file, and any cameras, videos and folders of them.
  std::vector<std::string> inputs;
  std::string listen;
  std::filesystem::path data;
  std::string detector;
  std::filesystem::path names;
  std::filesystem::path models;
  std::optional<nets::Precision> precision;
  std::optional<nets::Device> device;
  std::optional<int> threads;
  /// For the cameras among the inputs.
  bool udp = false;
  pipeline::Shard shard;
  /// Hears of downloads.
  Progress progress = no_progress;

  /// Reads the file as it is now, and $STILLWATCH_TOKEN.
  Config config() const;
};

}  // namespace stillwatch::service
