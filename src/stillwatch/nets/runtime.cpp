#include "stillwatch/nets/runtime.h"

#include <array>
#include <cstdlib>
#include <utility>

#include "stillwatch/core/error.h"

namespace stillwatch::nets {

std::string_view name_of(Precision precision) {
  return std::array{"auto", "fp32", "fp16", "int8"}.at(static_cast<size_t>(precision));
}

std::string_view name_of(Device device) {
  return std::array{"cpu", "cuda", "tensorrt", "dla"}.at(static_cast<size_t>(device));
}

std::filesystem::path RuntimeOptions::folder() const {
  if (!models_folder.empty()) return models_folder;
  for (const auto& [variable, below] : {std::pair{"STILLWATCH_MODELS", ""}, std::pair{"XDG_CACHE_HOME", "stillwatch"},
                                        std::pair{"HOME", ".cache/stillwatch"}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != 0) return std::filesystem::path(value) / below;
  }
  throw Error("no folder for models, since HOME is not set: name one with --models or STILLWATCH_MODELS");
}

}  // namespace stillwatch::nets
