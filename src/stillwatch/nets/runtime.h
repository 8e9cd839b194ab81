#pragma once

#include <filesystem>
#include <string_view>

#include "stillwatch/core/progress.h"

namespace stillwatch::nets {

enum class Precision { automatic, fp32, fp16, int8 };
enum class Device { cpu, cuda, tensorrt, dla };

/// As the command line spells them.
std::string_view name_of(Precision precision);
std::string_view name_of(Device device);

/// Where and how networks run.
struct RuntimeOptions {
  Precision precision = Precision::automatic;
  Device device = Device::cpu;
  int threads = 1;
  /// Holds downloaded weights and built graphs. Empty means $STILLWATCH_MODELS, or else the user's cache.
  std::filesystem::path models_folder;
  /// Hears of downloads.
  Progress progress = no_progress;

  /// The folder that models_folder stands for.
  std::filesystem::path folder() const;
};

}  // namespace stillwatch::nets
