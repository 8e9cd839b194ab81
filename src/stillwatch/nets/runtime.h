#pragma once

#include <filesystem>

#include "stillwatch/core/progress.h"

namespace stillwatch::nets {

enum class Precision { automatic, fp32, fp16, int8 };
enum class Device { cpu, cuda, tensorrt, dla };

/// Where and how networks run.
struct RuntimeOptions {
  Precision precision = Precision::automatic;
  Device device = Device::cpu;
  int threads = 1;
  /// Holds downloaded weights and built graphs. Empty means $STILLWATCH_MODELS, or else the user's cache.
  std::filesystem::path models_folder;
  /// Hears of downloads.
  Progress progress = no_progress;
};

}  // namespace stillwatch::nets
