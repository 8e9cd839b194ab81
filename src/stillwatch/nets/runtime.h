#pragma once

#include <array>
#include <filesystem>
#include <string_view>
#include <utility>

#include "stillwatch/config/field.h"
#include "stillwatch/core/progress.h"

namespace stillwatch::nets {

enum class Precision { automatic, fp32, fp16, int8 };
enum class Device { cpu, cuda, tensorrt, dla };

/// In the order of their enumerators.
inline constexpr std::array<std::string_view, 4> kPrecisionNames = {"auto", "fp32", "fp16", "int8"};
inline constexpr std::array<std::string_view, 4> kDeviceNames = {"cpu", "cuda", "tensorrt", "dla"};

inline std::string_view name_of(Precision precision) { return kPrecisionNames.at(std::to_underlying(precision)); }
inline std::string_view name_of(Device device) { return kDeviceNames.at(std::to_underlying(device)); }

/// Where and how networks run.
struct RuntimeOptions {
  Precision precision = Precision::automatic;
  Device device = Device::cpu;
  int threads = 1;
  /// Holds downloaded weights and built graphs. Empty means $STILLWATCH_MODELS, or else the user's cache.
  std::filesystem::path models_folder;
  /// Reports downloads.
  Progress progress = no_progress;

  config::Fields fields();
  /// The folder that models_folder stands for.
  std::filesystem::path folder() const;
};

}  // namespace stillwatch::nets
