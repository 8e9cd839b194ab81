#include "stillwatch/service/outputs/broker.h"

#include <mosquitto.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <thread>

#include "stillwatch/core/error.h"
#include "stillwatch/core/timing.h"

namespace stillwatch::service {
namespace {

constexpr int kKeepAliveSeconds = 30;
constexpr double kConnectSeconds = 10;
constexpr double kDisconnectSeconds = 0.5;

mosquitto* new_client(void* owner) {
  static const int once = mosquitto_lib_init();
  std::ignore = once;
  mosquitto* client = mosquitto_new(nullptr, true, owner);
  if (client == nullptr) throw Error("cannot make an MQTT client");
  return client;
}

const char* or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

}  // namespace

Broker::Broker(const MqttConfig& config, std::string status_topic)
    : config_(config), status_topic_(std::move(status_topic)), client_(new_client(this), mosquitto_destroy) {
  mosquitto_username_pw_set(client_.get(), or_null(config.username), or_null(config.password));
  mosquitto_will_set(client_.get(), status_topic_.c_str(), 7, "offline", 1, true);
  mosquitto_int_option(client_.get(), MOSQ_OPT_TCP_NODELAY, 1);
  if (config.tls) secure();
  mosquitto_connect_callback_set(client_.get(), [](mosquitto*, void* owner, int answer) {
    auto& self = *static_cast<Broker*>(owner);
    self.connected_ = answer == 0;
    if (answer != 0) self.refusal_ = mosquitto_connack_string(answer);
  });
  // Only its log tells a certificate that is not trusted from any other "protocol error".
  mosquitto_log_callback_set(client_.get(), [](mosquitto*, void* owner, int level, const char* text) {
    auto& self = *static_cast<Broker*>(owner);
    if (level == MOSQ_LOG_ERR && self.refusal_.empty()) self.refusal_ = text;
  });
  // The broker may publish a dead connection's last will long after the new connection has published "online".
  mosquitto_message_callback_set(client_.get(), [](mosquitto*, void* owner, const mosquitto_message* message) {
    auto& self = *static_cast<Broker*>(owner);
    const std::string_view status(static_cast<const char*>(message->payload), message->payloadlen);
    if (self.connected_ && status == "offline") self.publish(self.status_topic_, "online", true);
  });
  mosquitto_publish_callback_set(client_.get(),
                                 [](mosquitto*, void* owner, int) { --static_cast<Broker*>(owner)->unconfirmed_; });
}

void Broker::secure() {
  if (config_.ca_file.empty()) mosquitto_int_option(client_.get(), MOSQ_OPT_TLS_USE_OS_CERTS, 1);
  if (config_.ca_file.empty() && config_.cert_file.empty()) return;
  // The library takes a client's certificate only together with some authority. This callback keeps it from prompting.
  const auto no_passphrase = [](char*, int, int, void*) { return 0; };
  const int status =
      mosquitto_tls_set(client_.get(), or_null(config_.ca_file), config_.ca_file.empty() ? "/etc/ssl/certs" : nullptr,
                        or_null(config_.cert_file), or_null(config_.key_file), no_passphrase);
  if (status != MOSQ_ERR_SUCCESS) throw Error("cannot read the MQTT certificates");
}

Broker::~Broker() {
  if (!std::exchange(connected_, false)) return;
  publish(status_topic_, "offline", true);
  const double deadline = wall_seconds() + kDisconnectSeconds;
  while (unconfirmed_ > 0 && wall_seconds() < deadline && mosquitto_loop(client_.get(), 20, 1) == MOSQ_ERR_SUCCESS) {
  }
  // Otherwise the connection just ends, and the broker publishes the last will.
  if (unconfirmed_ == 0) mosquitto_disconnect(client_.get());
}

bool Broker::work(double seconds) {
  const bool was_connected = connected_;
  int status = MOSQ_ERR_SUCCESS;
  if (connected_ || connecting_) {
    status = mosquitto_loop(client_.get(), static_cast<int>(seconds * 1000), 1);
  } else if (wall_seconds() >= deadline_) {
    connecting_ = true;
    deadline_ = wall_seconds() + kConnectSeconds;
    status = mosquitto_connect_async(client_.get(), config_.host.c_str(), config_.port, kKeepAliveSeconds);
  } else {
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  }
  if (status != MOSQ_ERR_SUCCESS) {
    fail(refusal_.empty() ? mosquitto_strerror(status) : std::exchange(refusal_, ""));
  } else if (connecting_ && !connected_ && wall_seconds() > deadline_) {
    fail("no answer");
  }
  if (was_connected || !connected_) return false;
  spdlog::info("connected to the MQTT broker {}:{}", config_.host, config_.port);
  connecting_ = reported_ = false;
  retry_seconds_ = 0;
  publish(status_topic_, "online", true);
  mosquitto_subscribe(client_.get(), nullptr, status_topic_.c_str(), 0);
  return true;
}

void Broker::fail(const std::string& cause) {
  if (!std::exchange(reported_, true)) spdlog::warn("the MQTT broker {}:{}: {}", config_.host, config_.port, cause);
  connected_ = connecting_ = false;
  retry_seconds_ = std::clamp(2 * retry_seconds_, 0.25, 8.0);
  deadline_ = wall_seconds() + retry_seconds_;
}

void Broker::publish(const std::string& topic, std::string_view payload, bool retained) {
  ++unconfirmed_;
  const int status = mosquitto_publish(client_.get(), nullptr, topic.c_str(), static_cast<int>(payload.size()),
                                       payload.data(), 1, retained);
  // After any other failure the library keeps the message, and sends it on the next connection.
  if (status == MOSQ_ERR_INVAL || status == MOSQ_ERR_MALFORMED_UTF8 || status == MOSQ_ERR_PAYLOAD_SIZE) --unconfirmed_;
}

}  // namespace stillwatch::service
