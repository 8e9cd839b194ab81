#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stillwatch/pipeline/batch/shard.h"
#include "stillwatch/service/cameras/governor.h"
#include "stillwatch/service/store/recorder.h"

namespace stillwatch::service {

/// What no sensor measures is unknown, never 0.
struct Readings {
  std::optional<double> celsius;
  std::string thermometer;  ///< The hottest, which gave that.
  std::optional<double> watts;
  std::optional<double> joules;  ///< Since the start.
  std::string covers;            ///< What the power sensor measures, in words.
};

/// How the service as a whole is doing.
struct ServiceStatus {
  double started = 0;  ///< Seconds since 1970.
  double cpu_seconds = 0;
  int threads = 0;
  pipeline::Shard shard;
  std::string detector;
  std::optional<nets::Precision> precision;
  nets::Device device = nets::Device::cpu;
  Pace pace;
  Readings readings;
  Recorder::Status store;
  std::vector<std::filesystem::path> set_aside;
  bool privacy_unknown = false;

  struct MqttStatus {
    bool connected = false;
    int64_t lost = 0;
    double seconds_behind = 0;
  };
  std::optional<MqttStatus> mqtt;
  struct WebhookStatus {
    std::string host;
    int64_t delivered = 0;
    int64_t lost = 0;
    double seconds_behind = 0;
  };
  std::vector<WebhookStatus> webhooks;
};

}  // namespace stillwatch::service
