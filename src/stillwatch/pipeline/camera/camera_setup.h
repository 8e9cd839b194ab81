#pragma once

#include <memory>
#include <string>
#include <vector>

#include "stillwatch/events/layout.h"
#include "stillwatch/events/rules.h"

namespace stillwatch::pipeline {

struct SceneModel;

/// What is watched for in one camera's view. It can change while the camera runs.
struct CameraSetup {
  /// What events and rules know it by.
  std::string name;
  events::Layout layout;
  std::vector<events::Rule> rules;
  /// Null for no scene states.
  std::shared_ptr<const SceneModel> scene;
  /// Whether that model was taught in the page. It has then learned from frames with the privacy masks black, and is
  /// shown such frames.
  bool scene_is_taught = false;
};

}  // namespace stillwatch::pipeline
