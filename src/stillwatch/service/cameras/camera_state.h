#pragma once

#include <map>
#include <memory>
#include <string>

#include "stillwatch/core/json.h"
#include "stillwatch/core/timing.h"
#include "stillwatch/pipeline/camera/camera_pipeline.h"
#include "stillwatch/service/cameras/networks.h"
#include "stillwatch/service/config/config.h"

namespace stillwatch::service {

/// What can change while a camera runs. A new one replaces it whole.
struct CameraPlan {
  CameraConfig config;
  pipeline::CameraSetup setup;
  /// Where its own detector is kept.
  std::filesystem::path learned;
  std::filesystem::path certificates;
};

/// What a camera shows at one moment, and how it keeps up. Show its picture only through view_of().
struct CameraState : pipeline::CameraView {
  std::shared_ptr<const CameraPlan> plan;
  int64_t dropped = 0;
  int64_t failures = 0;
  double looks_per_second = 0;
  /// Seconds from the newest frame's arrival to the end of its look.
  double delay = 0;
  /// Why it looks less often than it was asked to: "overload", "temperature" or "power". Else empty.
  std::string slowed;
  std::map<std::string, StageCost> stages;
};

/// As /api/cameras gives it.
Json json_of(const CameraState& state);

}  // namespace stillwatch::service
