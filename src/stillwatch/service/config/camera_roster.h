#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "stillwatch/service/config/config.h"

namespace stillwatch::service {

/// Which source each camera's name has stood for, so that a camera is still known after it is renamed.
struct CameraRoster {
  /// A hash of each one's source, also of cameras that are gone.
  std::map<std::string, std::string> sources;
  /// Those of the last configuration.
  std::set<std::string> present;

  static std::string source_of(const CameraConfig& camera);

  /// The name under which a camera of `config` was known, if that was another.
  std::optional<std::string> former_name(const CameraConfig& camera, const Config& config) const;
  bool operator==(const CameraRoster&) const = default;
};

}  // namespace stillwatch::service
