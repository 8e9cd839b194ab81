#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <thread>

#include "stillwatch/pipeline/batch/shard.h"
#include "stillwatch/service/cameras/site.h"
#include "stillwatch/service/outputs/broker.h"
#include "stillwatch/service/store/outbox.h"

namespace stillwatch::service {

/// Publishes events, each camera's retained state and Home Assistant's discovery, on a thread of its own. An event
/// counts as delivered once the broker has acknowledged it.
class Mqtt {
 public:
  static constexpr const char* kName = "mqtt";

  Mqtt(MqttConfig config, pipeline::Shard shard, const Site& site, Outbox& outbox, const EventHistory& history);

  const MqttConfig& config() const { return config_; }
  bool connected() const { return connected_; }
  int64_t lost() const { return events_.missed(); }
  double seconds_behind() const { return events_.seconds_behind(); }

 private:
  struct Retained {
    std::shared_ptr<const CameraPlan> plan;
    std::string discovery;
    std::string state;
    /// The masks that its snapshot has.
    std::vector<Region> privacy;
    bool privacy_unknown = false;
  };

  void run(const std::stop_token& stop);
  void publish_cameras();
  void publish_camera(const CameraState& camera, Retained& retained);
  void publish_event(const Announcement& event);

  const MqttConfig config_;
  const std::string status_topic_;
  const Site& site_;
  const EventHistory& history_;
  Outbox::Reader events_;
  /// Places that are reached once so many messages have been acknowledged.
  std::deque<std::pair<int64_t, Outbox::Place>> in_flight_;
  Broker broker_;
  /// What the broker holds, by camera id.
  std::map<std::string, Retained> retained_;
  std::atomic<bool> connected_ = false;
  std::jthread thread_;
};

}  // namespace stillwatch::service
