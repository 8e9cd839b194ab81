#pragma once

#include <string>

#include "stillwatch/service/cameras/camera_state.h"

// What a camera's topics hold, and how Home Assistant is told of them. Users' names are only ever values there:
// topics, keys and templates use their ids.
namespace stillwatch::service {

struct Topics {
  Topics(const MqttConfig& config, const std::string& camera_id);

  std::string device;
  std::string discovery;  ///< Empty if that is turned off.
  std::string state;
  std::string event;
  std::string alarm;
  std::string snapshot;
};

/// It changes only when something that an entity shows does.
std::string state_payload(const CameraState& camera);

std::string discovery_payload(const CameraPlan& camera, const Topics& topics, const std::string& status_topic);

/// What to publish between two discovery payloads, so that the entities which the later lacks are deleted.
std::string removal_payload(const std::string& before, const std::string& after);

}  // namespace stillwatch::service
