#include "stillwatch/nets/runtime.h"

#include <cstdlib>
#include <utility>

#include "stillwatch/core/error.h"

namespace stillwatch::nets {

config::Fields RuntimeOptions::fields() {
  using enum config::Scope;
  return {
      {.name = "precision",
       .value = config::one_of(precision, kPrecisionNames),
       .help = "The networks' number format; auto is the fastest that keeps accuracy on the device",
       .scope = site},
      {.name = "device",
       .value = config::one_of(device, kDeviceNames),
       .help = "Where the networks run",
       .scope = site,
       .changes_results = false},
      {.name = "models",
       .value = &models_folder,
       .help = "Folder of downloaded models [$STILLWATCH_MODELS, or the user's cache]",
       .scope = site,
       .changes_results = false},
      {.name = "threads",
       .value = &threads,
       .help = "Cores that the whole process keeps to",
       .range = config::Range::from(1, 1024),
       .scope = site,
       .changes_results = false},
  };
}

std::filesystem::path RuntimeOptions::folder() const {
  if (!models_folder.empty()) return models_folder;
  for (const auto& [variable, below] : {std::pair{"STILLWATCH_MODELS", ""}, std::pair{"XDG_CACHE_HOME", "stillwatch"},
                                        std::pair{"HOME", ".cache/stillwatch"}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != 0) return std::filesystem::path(value) / below;
  }
  throw Error("no folder for models, since HOME is not set: name one with `models` or STILLWATCH_MODELS");
}

}  // namespace stillwatch::nets
