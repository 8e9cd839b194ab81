#pragma once

#include "stillwatch/service/cameras/camera_state.h"
#include "stillwatch/service/status.h"

namespace stillwatch::service {

/// In Prometheus's text format.
std::string metrics_text(const ServiceStatus& service, const std::vector<CameraState>& cameras);

}  // namespace stillwatch::service
