#include "stillwatch/service/naming/names_folder.h"

#include <spdlog/spdlog.h>

#include "stillwatch/core/error.h"
#include "stillwatch/pipeline/damaged_files.h"
#include "stillwatch/pipeline/discovery_folder.h"

namespace stillwatch::service {

std::filesystem::path names_folder(const Config& config) {
  return config.networks.names.empty() ? config.data / "names" : config.networks.names;
}

pipeline::LocateOptions networks_with_names(const Config& config) {
  const pipeline::DiscoveryFolder folder(names_folder(config));
  pipeline::LocateOptions networks = config.networks;
  if (std::error_code unknown; std::filesystem::exists(folder.groups_path(), unknown)) networks.names = folder.path();
  return networks;
}

pipeline::LocateOptions networks_ready_for_names(const Config& config) {
  if (!config.networks.names.empty()) return config.networks;
  const pipeline::DiscoveryFolder folder(names_folder(config));
  try {
    // The whole folder goes, since a new catalogue would write over the views.
    if (std::filesystem::exists(folder.groups_path())) {
      pipeline::load_or_set_aside(folder.path(),
                                  "Mend its groups.json and move it back, or gather and name tracks again.",
                                  [&] { folder.catalogue(); });
    }
    if (!std::filesystem::exists(folder.groups_path())) folder.create();
    try {
      folder.names();
    } catch (const Error&) {
      folder.set_aside_damaged();
      folder.names();
    }
  } catch (const NewerFormat&) {
    throw;
  } catch (const std::exception& error) {
    spdlog::warn("going on without names: {}", error.what());  // A full disk must not stop the watching.
    return config.networks;
  }
  return networks_with_names(config);
}

std::vector<std::string> names_in_use(const Config& config) {
  try {
    return pipeline::DiscoveryFolder(names_folder(config)).names().recogniser->names();
  } catch (const std::exception&) {
    return {};
  }
}

}  // namespace stillwatch::service
