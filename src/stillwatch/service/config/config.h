#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "stillwatch/core/thread_pool.h"
#include "stillwatch/events/layout.h"
#include "stillwatch/events/rules.h"
#include "stillwatch/media/url.h"
#include "stillwatch/pipeline/locate_options.h"
#include "stillwatch/service/names.h"

// What a configuration file says. docs/serve.md describes each key.
namespace stillwatch::service {

config::Fields site_fields(pipeline::LocateOptions& options);
config::Fields camera_fields(pipeline::LocateOptions& options);

/// The settings whose change restarts the camera.
struct CameraSettings {
  std::string name;
  media::VideoSource url;
  /// Only the options whose scope is a camera are set.
  pipeline::LocateOptions options;

  bool operator==(const CameraSettings& other) const;
};

struct CameraConfig {
  CameraSettings settings;
  std::string id;  ///< See id_of().
  std::filesystem::path scene_model;
  events::Layout layout;
  /// How many of the privacy masks, from the first, are the file's. The API cannot remove those.
  size_t fixed_privacy = 0;
  /// Whether it came through the API.
  bool added = false;
  /// "FILE:LINE: ", to start errors with, or empty.
  std::string where;
};

struct RuleConfig {
  events::Rule rule;
  std::string where;
};

struct Address {
  std::string host = "127.0.0.1";
  int port = 8420;

  /// From HOST:PORT, [IPV6]:PORT, or a host or a port alone.
  static std::optional<Address> parse(const std::string& text);
  bool is_loopback() const;
  std::string text() const;
  bool operator==(const Address&) const = default;
};

struct HttpConfig {
  Address listen;
  std::string token;
  /// Names that the service is reached by, besides addresses and the machine's own name.
  std::vector<std::string> hosts;

  bool operator==(const HttpConfig&) const = default;
};

struct Limits {
  /// Cores for the detector over all cameras. Without it, half the threads.
  std::optional<double> total_budget;
  std::optional<double> max_temperature;
  std::optional<double> max_watts;
};

struct SensorConfig {
  std::filesystem::path sysfs = "/sys";
  std::string smart_power;

  bool operator==(const SensorConfig&) const = default;
};

struct Retention {
  double max_days = 30;
  double max_megabytes = 2000;
};

struct MqttConfig {
  std::string host;
  int port = 1883;
  std::string username;
  std::string password;
  bool tls = false;
  std::filesystem::path ca_file;
  std::filesystem::path cert_file;
  std::filesystem::path key_file;
  std::string topic = "stillwatch";
  /// Home Assistant's prefix. Empty turns discovery off.
  std::string discovery = "homeassistant";

  bool operator==(const MqttConfig&) const = default;
};

struct WebhookConfig {
  /// Often a secret in itself: show only its host.
  media::Url url;
  std::string token;
  bool alarms_only = false;
  std::vector<events::Kind> kinds;
  /// Without it, an event is tried until it is taken.
  std::optional<int> retries;
  std::filesystem::path ca_file;

  bool operator==(const WebhookConfig&) const = default;
};

struct Config {
  HttpConfig http;
  std::filesystem::path data = "stillwatch-data";
  /// Only the options whose scope is the site are set: those of the networks that all cameras share.
  pipeline::LocateOptions networks{.detector = {.runtime = {.threads = available_cores()}}};
  Limits limits;
  SensorConfig sensors;
  Retention retention;
  std::optional<MqttConfig> mqtt;
  std::vector<WebhookConfig> webhooks;
  std::vector<CameraConfig> cameras;
  std::vector<RuleConfig> rules;

  /// Adds a camera. One with no name gets its file's stem or its host's name, numbered if that is taken.
  void add(CameraConfig camera);
  /// Null if there is none.
  const CameraConfig* camera(const std::string& name) const;
  /// Without its scene model, which is in the file that scene_model_of() gives.
  pipeline::CameraSetup setup_of(const CameraConfig& camera) const;
  /// The model that was trained in the web page, or else the configured one. Empty if it has neither.
  std::filesystem::path scene_model_of(const CameraConfig& camera) const;
};

// Where a camera's files are in the data folder.
/// Its scene model that was trained in the web page.
std::filesystem::path taught_model(const std::filesystem::path& data, const std::string& camera);
std::filesystem::path teaching_folder(const std::filesystem::path& data, const std::string& camera);
/// Its own detector.
std::filesystem::path learned_file(const std::filesystem::path& data, const std::string& camera);

enum class ReadFor {
  serving,
  /// Recordings: cameras need no URL, and no password is looked for.
  counting,
};

/// Throws a UsageError that gives the line. Paths are taken from the file's folder.
Config read_config(const std::filesystem::path& file, ReadFor purpose = ReadFor::serving);

}  // namespace stillwatch::service
