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
  /// The site-wide options, and "udp", which is for the cameras among the inputs.
  pipeline::GivenOptions given;
  pipeline::Shard shard;
  /// For downloads.
  Progress progress = no_progress;

  /// Reads the file as it is now, and $STILLWATCH_TOKEN.
  Config config() const;
};

}  // namespace stillwatch::service
