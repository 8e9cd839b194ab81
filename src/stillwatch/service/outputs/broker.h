#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "stillwatch/service/config/config.h"

struct mosquitto;

namespace stillwatch::service {

/// A connection to an MQTT broker, which it makes again whenever it is lost. It serves one thread.
class Broker {
 public:
  /// The broker keeps "online" under `status_topic` while this is connected, and "offline" otherwise.
  Broker(const MqttConfig& config, std::string status_topic);
  ~Broker();
  Broker(const Broker&) = delete;
  Broker& operator=(const Broker&) = delete;

  /// Runs the network loop for up to `seconds`. True if a connection has just been made.
  bool work(double seconds);
  bool connected() const { return connected_; }
  /// Whether it is connected and the broker keeps up. Publishing regardless would fill the memory.
  bool ready() const { return connected_ && unconfirmed_ < 100; }
  /// With QoS 1: delivered at least once.
  void publish(const std::string& topic, std::string_view payload, bool retained);

 private:
  void secure();
  void fail(const std::string& cause);

  MqttConfig config_;
  std::string status_topic_;
  std::unique_ptr<mosquitto, void (*)(mosquitto*)> client_;
  bool connected_ = false;
  bool connecting_ = false;
  bool reported_ = false;
  int unconfirmed_ = 0;
  std::string refusal_;
  /// When the current connection attempt times out, or else when the next may start.
  double deadline_ = 0;
  double retry_seconds_ = 0;
};

}  // namespace stillwatch::service
