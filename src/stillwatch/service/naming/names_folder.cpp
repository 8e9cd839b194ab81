#include "stillwatch/service/naming/names_folder.h"

#include <spdlog/spdlog.h>

#include "stillwatch/core/error.h"
#include "stillwatch/pipeline/discovery_folder.h"

namespace stillwatch::service {

std::filesystem::path names_folder(const Config& config) {
  return config.networks.names.empty() ? config.data / "names" : config.networks.names;
}

pipeline::LocateOptions networks_with_names(const Config& config) {
  const pipeline::DiscoveryFolder folder(names_folder(config));
  pipeline::LocateOptions networks = config.networks;
  if (std::filesystem::exists(folder.groups_path())) networks.names = folder.path();
  return networks;
}

pipeline::LocateOptions networks_ready_for_names(const Config& config) {
  try {
    if (config.networks.names.empty()) pipeline::DiscoveryFolder(names_folder(config)).create();
  } catch (const std::exception& error) {
    spdlog::warn("going on without names: {}", error.what());  // A full disk must not stop the watching.
  }
  return networks_with_names(config);
}

bool uses_names(const Config& config) {
  if (!config.networks.names.empty()) return true;
  const pipeline::DiscoveryFolder folder(names_folder(config));
  return std::filesystem::exists(folder.groups_path()) && !folder.names().recogniser->names().empty();
}

}  // namespace stillwatch::service
