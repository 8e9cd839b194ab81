#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stillwatch/core/timing.h"
#include "stillwatch/events/event.h"
#include "stillwatch/image/picture.h"
#include "stillwatch/service/cameras/networks.h"
#include "stillwatch/core/json.h"

namespace stillwatch::service {

/// What can change while a camera runs. A new one replaces it whole.
struct CameraPlan {
  CameraConfig config;
  std::vector<events::Rule> rules;
  std::shared_ptr<const SceneModel> scene;  ///< May be null.
  bool taught = false;                      ///< Whether that is Site::taught_model().
  pipeline::Distillation distillation;
};

struct SceneState {
  std::string label = scene::kUnknown;
  float confidence = 0;
  std::map<std::string, float> probabilities;
};

/// What a camera shows at one moment.
struct CameraState {
  std::shared_ptr<const CameraPlan> plan;
  events::Kind status = events::Kind::offline;  ///< Or online, frozen or blind.
  double since = 0;                             ///< When the status began, in seconds since 1970.
  std::string reason = "connecting";            ///< While it is offline.

  /// The newest look. The picture is null before the first, and has no privacy masks: show it through view_of().
  Located located;
  double time = 0;
  std::shared_ptr<const image::Picture> picture;
  std::optional<SceneState> scene;
  std::optional<distill::LearningStatus> learning;
  /// Tracks in view and in each zone now, briefly hidden ones too, and crossings since the start by line and direction.
  int tracks = 0;
  std::map<std::string, int> zones;
  std::map<std::pair<std::string, std::string>, int64_t> crossings;

  int64_t looks = 0;
  int64_t dropped = 0;
  int64_t failures = 0;
  double looks_per_second = 0;
  /// Seconds from the newest frame's arrival to the end of its look.
  double delay = 0;
  /// Why it looks less often than it was asked to: "overload", "temperature" or "power". Else empty.
  std::string slowed;
  std::map<std::string, StageCost> stages;

  int64_t crossings_of(const std::string& line, const std::string& direction) const {
    const auto found = crossings.find({line, direction});
    return found == crossings.end() ? 0 : found->second;
  }
  int tracks_in(const std::string& zone) const { return zones.contains(zone) ? zones.at(zone) : 0; }
};

/// As /api/cameras gives it.
Json json_of(const CameraState& state);

}  // namespace stillwatch::service
