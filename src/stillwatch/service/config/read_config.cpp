#include <algorithm>
#include <format>
#include <set>

#include "stillwatch/service/config/camera_keys.h"

namespace stillwatch::service {
namespace {

std::vector<events::Kind> kinds_of(const Section& section) {
  std::vector<events::Kind> kinds;
  for (const int index : section.choices("events", {events::kKindNames.begin(), events::kKindNames.end()})) {
    kinds.push_back(static_cast<events::Kind>(index));
  }
  return kinds;
}

HttpConfig read_http(const Section& top) {
  const std::optional<Address> listen = Address::parse(top.text("listen").value_or(Address().text()));
  if (!listen) top.fail("listen", "must be an address and a port, such as \"127.0.0.1:8420\"");
  return {*listen, top.secret("token").value_or(""), top.texts("hosts")};
}

std::optional<MqttConfig> read_mqtt(const Section& top) {
  const std::optional<Section> section =
      top.table("mqtt", {"host", "port", "username", "password", "password_env", "password_file", "tls", "ca_file",
                         "cert_file", "key_file", "topic", "discovery"});
  if (!section) return std::nullopt;
  MqttConfig mqtt;
  mqtt.host = section->name("host");
  if (mqtt.host.find_first_of("/@ ") != std::string::npos || std::ranges::count(mqtt.host, ':') == 1) {
    section->fail("host", "must be a name or an address alone; port, username and password have their own keys");
  }
  mqtt.username = section->text("username").value_or("");
  mqtt.password = section->secret("password").value_or("");
  if (mqtt.username.empty() && !mqtt.password.empty()) section->fail("username", "is needed with a password");
  mqtt.ca_file = section->existing_path("ca_file");
  mqtt.cert_file = section->existing_path("cert_file");
  mqtt.key_file = section->existing_path("key_file");
  if (mqtt.cert_file.empty() != mqtt.key_file.empty()) section->fail("cert_file", "and \"key_file\" go together");
  const std::optional<int> port = section->whole_number("port", 1, 65535);
  mqtt.tls = section->flag("tls").value_or(!mqtt.ca_file.empty() || !mqtt.cert_file.empty() || port == 8883);
  mqtt.port = port.value_or(mqtt.tls ? 8883 : 1883);
  if (section->has("topic")) mqtt.topic = section->name("topic");
  mqtt.discovery = section->text("discovery").value_or(mqtt.discovery);
  for (const auto& [key, topic] : {std::pair{"topic", mqtt.topic}, {"discovery", mqtt.discovery}}) {
    if (topic.find_first_of("+#$") != std::string::npos || topic.ends_with('/')) {
      section->fail(key, "cannot hold +, # or $, or end in /");
    }
  }
  return mqtt;
}

WebhookConfig read_webhook(const Section& section) {
  const std::optional<media::Url> url = media::Url::parse(section.secret("url").value_or(""));
  if (!url || (url->scheme() != "http" && url->scheme() != "https")) {
    section.fail("url", "must start with http:// or https://");
  }
  WebhookConfig hook{*url, section.secret("token").value_or("")};
  hook.alarms_only = section.flag("alarms_only").value_or(hook.alarms_only);
  hook.kinds = kinds_of(section);
  hook.retries = section.whole_number("retries", 0, 20);
  hook.ca_file = section.existing_path("ca_file");
  return hook;
}

RuleConfig read_rule(const Section& section) {
  events::Rule rule{.name = section.name("name"),
                    .cameras = section.texts("camera"),
                    .kinds = kinds_of(section),
                    .labels = section.texts("label"),
                    .zones = section.texts("zone"),
                    .lines = section.texts("line"),
                    .directions = section.texts("direction"),
                    .states = section.texts("state"),
                    .dwell = section.number("dwell", 0, 1e7).value_or(0)};
  for (const std::string& text : section.texts("hours")) {
    const std::optional<events::Hours> hours = events::Hours::parse(text);
    if (!hours) section.fail("hours", "must be a stretch of the day, such as \"22:00-06:00\"");
    rule.hours.push_back(*hours);
  }
  if (rule.dwell > 0 && (section.has("line") || section.has("direction") || section.has("state"))) {
    section.fail("dwell", "is time in a zone or in view, so it cannot go with a line or a state");
  }
  // Of several kinds, one that can meet the conditions is enough.
  const std::vector<events::Kind> kinds = rule.awaited_kinds();
  if (std::ranges::none_of(kinds, [&](events::Kind kind) { return rule.condition_lacked_by(kind).empty(); })) {
    section.fail(std::string(rule.condition_lacked_by(kinds.front())),
                 std::format("does not apply to \"{}\" events, so the rule can never fire", name_of(kinds.front())));
  }
  if (kinds == std::vector{events::Kind::lingered} && rule.dwell <= 0)
    section.fail("events", "is \"lingered\", which needs a \"dwell\"");
  return {rule, section.where()};
}

}  // namespace

Config read_config(const std::filesystem::path& file, ReadFor purpose) {
  const Document document = Document::from_toml(file);
  Config config;
  const config::Fields networks = site_fields(config.networks);
  const Section top(document, keys_with({"camera", "rule", "mqtt", "webhook", "listen", "token", "token_env",
                                         "token_file", "hosts", "data", "max_days", "max_megabytes", "total_budget",
                                         "max_temperature", "max_watts", "sysfs", "smart_power"},
                                        networks));
  config.data = top.resolve(top.text("data").value_or(config.data));
  top.read(networks);
  config.limits = {top.number("total_budget", 0.001, 1024), top.number("max_temperature", 20, 150),
                   top.number("max_watts", 0.1, 100000)};
  config.retention = {top.number("max_days", 1e-5, 36500).value_or(config.retention.max_days),
                      top.number("max_megabytes", 1, 1e8).value_or(config.retention.max_megabytes)};
  for (const Section& camera : top.tables("camera", camera_keys())) config.add(read_camera(camera, purpose));
  std::set<std::string> rule_names;
  for (const Section& rule : top.tables(
           "rule", {"name", "camera", "events", "label", "zone", "line", "direction", "state", "dwell", "hours"})) {
    config.rules.push_back(read_rule(rule));
    if (!rule_names.insert(rule.name("name")).second) rule.fail("name", "is that of another rule");
  }
  if (purpose == ReadFor::counting) return config;

  config.http = read_http(top);
  if (top.has("sysfs")) config.sensors.sysfs = top.existing_path("sysfs");
  config.sensors.smart_power = top.text("smart_power").value_or("");
  config.mqtt = read_mqtt(top);
  for (const Section& hook : top.tables("webhook", {"url", "url_env", "url_file", "token", "token_env", "token_file",
                                                    "alarms_only", "events", "retries", "ca_file"})) {
    config.webhooks.push_back(read_webhook(hook));
  }
  return config;
}

}  // namespace stillwatch::service
