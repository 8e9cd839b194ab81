#include "stillwatch/service/outputs/broker.h"

#include <mosquitto.h>
#include <netdb.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <thread>

#include "stillwatch/core/error.h"
#include "stillwatch/core/system_paths.h"
#include "stillwatch/core/text.h"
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

std::deque<std::string> addresses_of(const std::string& host) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  std::deque<std::string> addresses;
  if (getaddrinfo(host.c_str(), nullptr, &hints, &first) != 0) return addresses;
  for (const addrinfo* one = first; one != nullptr; one = one->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    if (getnameinfo(one->ai_addr, one->ai_addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST) == 0)
      addresses.emplace_back(text.data());
  }
  freeaddrinfo(first);
  return addresses;
}

const char* host_of(const SSL* connection) {
  return static_cast<const char*>(SSL_CTX_get_app_data(SSL_get_SSL_CTX(connection)));
}

int check_host(int is_trusted, X509_STORE_CTX* check) {
  if (is_trusted == 0 || X509_STORE_CTX_get_error_depth(check) > 0) return is_trusted;
  const char* host =
      host_of(static_cast<SSL*>(X509_STORE_CTX_get_ex_data(check, SSL_get_ex_data_X509_STORE_CTX_idx())));
  X509* certificate = X509_STORE_CTX_get0_cert(check);
  if (X509_check_ip_asc(certificate, host, 0) == 1 || X509_check_host(certificate, host, 0, 0, nullptr) == 1) return 1;
  X509_STORE_CTX_set_error(check, X509_V_ERR_HOSTNAME_MISMATCH);
  return 0;
}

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
                                 [](mosquitto*, void* owner, int) { ++static_cast<Broker*>(owner)->acknowledged_; });
}

// The library is given a bare address to connect to, so it can neither ask for the broker's name nor check it.
void Broker::secure() {
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> owned(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  SSL_CTX* context = owned.get();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_app_data(context, config_.host.data());
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, check_host);
  SSL_CTX_set_info_callback(context, [](const SSL* connection, int where, int) {
    if (where == SSL_CB_HANDSHAKE_START) SSL_set_tlsext_host_name(const_cast<SSL*>(connection), host_of(connection));
  });
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });  // It would prompt.
  if (config_.ca_file.empty()) SSL_CTX_set_default_verify_paths(context);
  const std::filesystem::path authorities = config_.ca_file.empty() ? system_authorities() : config_.ca_file;
  const bool has_own = config_.cert_file.empty() ||
                       (SSL_CTX_use_certificate_chain_file(context, config_.cert_file.c_str()) == 1 &&
                        SSL_CTX_use_PrivateKey_file(context, config_.key_file.c_str(), SSL_FILETYPE_PEM) == 1);
  if (!has_own || (!authorities.empty() && SSL_CTX_load_verify_file(context, authorities.c_str()) != 1))
    refusal_ = "its certificate files cannot be read";
  mosquitto_int_option(client_.get(), MOSQ_OPT_SSL_CTX_WITH_DEFAULTS, 0);
  mosquitto_void_option(client_.get(), MOSQ_OPT_SSL_CTX, context);
}

// mosquitto_connect_async() tries only a name's first address, and mosquitto_connect() cannot be interrupted.
int Broker::connect() {
  if (addresses_.empty()) addresses_ = addresses_of(config_.host);
  if (addresses_.empty()) return MOSQ_ERR_EAI;
  const std::string address = addresses_.front();
  addresses_.pop_front();
  return mosquitto_connect_async(client_.get(), address.c_str(), config_.port, kKeepAliveSeconds);
}

Broker::~Broker() {
  if (!std::exchange(connected_, false)) return;
  publish(status_topic_, "offline", true);
  const double deadline = wall_seconds() + kDisconnectSeconds;
  while (acknowledged_ < published_ && wall_seconds() < deadline &&
         mosquitto_loop(client_.get(), 20, 1) == MOSQ_ERR_SUCCESS) {
  }
  // Otherwise the connection just ends, and the broker publishes the last will.
  if (acknowledged_ == published_) mosquitto_disconnect(client_.get());
}

bool Broker::work(double seconds) {
  const bool was_connected = connected_;
  int status = MOSQ_ERR_SUCCESS;
  if (connected_ || connecting_) {
    status = mosquitto_loop(client_.get(), static_cast<int>(seconds * 1000), 1);
  } else if (wall_seconds() >= deadline_) {
    connecting_ = true;
    deadline_ = wall_seconds() + kConnectSeconds;
    status = connect();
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
  addresses_.clear();
  causes_.clear();
  publish(status_topic_, "online", true);
  mosquitto_subscribe(client_.get(), nullptr, status_topic_.c_str(), 0);
  return true;
}

void Broker::fail(const std::string& cause) {
  connected_ = connecting_ = false;
  deadline_ = 0;
  causes_.insert(cause);
  if (!addresses_.empty()) return;
  if (!std::exchange(reported_, true))
    spdlog::warn("the MQTT broker {}:{}: {}", config_.host, config_.port, join(causes_, "; "));
  causes_.clear();
  retry_seconds_ = std::clamp(2 * retry_seconds_, 0.25, 4.0);
  deadline_ = wall_seconds() + retry_seconds_;
}

void Broker::publish(const std::string& topic, std::string_view payload, bool retained) {
  ++published_;
  const int status = mosquitto_publish(client_.get(), nullptr, topic.c_str(), static_cast<int>(payload.size()),
                                       payload.data(), 1, retained);
  // After any other failure the library keeps the message, and sends it on the next connection.
  if (status == MOSQ_ERR_INVAL || status == MOSQ_ERR_MALFORMED_UTF8 || status == MOSQ_ERR_PAYLOAD_SIZE) --published_;
}

}  // namespace stillwatch::service
