#pragma once

#include <atomic>
#include <map>
#include <thread>

#include "stillwatch/pipeline/batch/shard.h"
#include "stillwatch/service/cameras/site.h"
#include "stillwatch/service/outputs/broker.h"
#include "stillwatch/service/store/history.h"

namespace stillwatch::service {

/// Publishes events, each camera's retained state and Home Assistant's discovery, on a thread of its own. Events that
/// happen while the broker is away follow when it is back.
class Mqtt {
 public:
  /// It starts with the announcement at `start`.
  Mqtt(MqttConfig config, pipeline::Shard shard, const Site& site, const Feed& feed, Feed::Place start,
       const EventHistory& history);

  const MqttConfig& config() const { return config_; }
  bool connected() const { return connected_; }
  int64_t lost() const { return lost_; }

 private:
  struct Retained {
    std::shared_ptr<const CameraPlan> plan;
    std::string discovery;
    std::string state;
  };

  void run(const std::stop_token& stop);
  void publish_cameras();
  void publish_camera(const CameraState& camera, Retained& retained);
  void publish_event(const Announcement& event);

  const MqttConfig config_;
  const std::string status_topic_;
  const Site& site_;
  const Feed& feed_;
  const EventHistory& history_;
  Feed::Place place_;
  Broker broker_;
  /// What the broker holds, by camera id.
  std::map<std::string, Retained> retained_;
  std::atomic<bool> connected_ = false;
  std::atomic<int64_t> lost_ = 0;
  std::jthread thread_;
};

}  // namespace stillwatch::service
