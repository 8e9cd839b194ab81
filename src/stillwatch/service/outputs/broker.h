#pragma once

#include <deque>
#include <memory>
#include <set>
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
  bool ready() const { return connected_ && published_ - acknowledged_ < 100; }
  /// Messages so far. A broker acknowledges them in order.
  int64_t published() const { return published_; }
  int64_t acknowledged() const { return acknowledged_; }
  /// With QoS 1: delivered at least once.
  void publish(const std::string& topic, std::string_view payload, bool retained);

 private:
  void secure();
  int connect();
  void fail(const std::string& cause);

  MqttConfig config_;
  std::string status_topic_;
  std::unique_ptr<mosquitto, void (*)(mosquitto*)> client_;
  bool connected_ = false;
  bool connecting_ = false;
  bool reported_ = false;
  int64_t published_ = 0;
  int64_t acknowledged_ = 0;
  /// Those of the broker's addresses that are yet to be tried.
  std::deque<std::string> addresses_;
  std::set<std::string> causes_;  ///< Why the others failed.
  std::string refusal_;
  /// When the current connection attempt times out, or else when the next may start.
  double deadline_ = 0;
  double retry_seconds_ = 0;
};

}  // namespace stillwatch::service
