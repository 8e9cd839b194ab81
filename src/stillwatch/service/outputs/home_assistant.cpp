#include "stillwatch/service/outputs/home_assistant.h"

#include <format>
#include <nlohmann/json.hpp>

#include "stillwatch/service/names.h"

namespace stillwatch::service {
namespace {

std::string key_of(const events::Line& line, const std::string& direction) {
  return id_of(line.name + "\n" + direction);
}

std::string reading(const std::string& expression) { return "{{ " + expression + " }}"; }

}  // namespace

Topics::Topics(const MqttConfig& config, const std::string& camera_id)
    : device(std::format("{}_{}", id_of(config.topic), camera_id)),
      discovery(config.discovery.empty() ? "" : std::format("{}/device/{}/config", config.discovery, device)),
      state(std::format("{}/{}/state", config.topic, camera_id)),
      event(std::format("{}/{}/event", config.topic, camera_id)),
      alarm(std::format("{}/{}/alarm", config.topic, camera_id)),
      snapshot(std::format("{}/{}/snapshot", config.topic, camera_id)) {}

std::string state_payload(const CameraState& camera) {
  const CameraConfig& config = camera.plan->config;
  Json json = {{"name", config.settings.name}, {"status", name_of(camera.status)},
               {"objects", camera.tracks},     {"scene", camera.scene ? Json(camera.scene->label) : Json()},
               {"zones", Json::object()},      {"lines", Json::object()}};
  for (const events::Zone& zone : config.layout.zones) json["zones"][id_of(zone.name)] = camera.tracks_in(zone.name);
  for (const events::Line& line : config.layout.lines) {
    for (const std::string& way : line.directions)
      json["lines"][key_of(line, way)] = camera.crossings_of(line.name, way);
  }
  return json_text(json);
}

std::string discovery_payload(const CameraPlan& camera, const Topics& topics, const std::string& status_topic) {
  Json components = Json::object();
  const auto add = [&](const std::string& key, const char* platform, const std::string& name, Json settings) {
    settings.update({{"platform", platform}, {"unique_id", topics.device + "_" + key}, {"name", name}});
    settings["availability"] = {{{"topic", status_topic}}};
    components[key] = std::move(settings);
  };
  // While the camera is not online, these entities are unavailable, never 0.
  const auto add_seen = [&](const std::string& key, const char* platform, const std::string& name,
                            const std::string& expression, Json settings) {
    settings.update(
        {{"state_topic", topics.state}, {"value_template", reading(expression)}, {"availability_mode", "all"}});
    add(key, platform, name, std::move(settings));
    components[key]["availability"].push_back(
        {{"topic", topics.state},
         {"value_template", reading("'online' if value_json.status == 'online' else 'offline'")}});
  };

  add("status", "sensor", "Status",
      {{"state_topic", topics.state},
       {"value_template", reading("value_json.status")},
       {"device_class", "enum"},
       {"options", {"online", "offline", "frozen", "blind"}}});
  add("snapshot", "image", "Snapshot", {{"image_topic", topics.snapshot}, {"content_type", "image/jpeg"}});
  add_seen("objects", "sensor", "Objects", "value_json.objects", {{"state_class", "measurement"}});
  add_seen("occupied", "binary_sensor", "Occupied", "'ON' if value_json.objects else 'OFF'",
           {{"device_class", "occupancy"}});
  if (camera.setup.scene) add_seen("scene", "sensor", "Scene", "value_json.scene", Json::object());
  for (const events::Zone& zone : camera.config.layout.zones) {
    add_seen("zone_" + id_of(zone.name), "sensor", zone.name, std::format("value_json.zones['{}']", id_of(zone.name)),
             {{"state_class", "measurement"}});
  }
  for (const events::Line& line : camera.config.layout.lines) {
    for (const std::string& way : line.directions) {
      add_seen("line_" + key_of(line, way), "sensor", line.name + " " + way,
               std::format("value_json.lines['{}']", key_of(line, way)), {{"state_class", "total_increasing"}});
    }
  }
  Json rules = Json::array();
  for (const events::Rule& rule : camera.setup.rules) {
    if (rule.covers(camera.config.settings.name)) rules.push_back(rule.name);
  }
  if (!rules.empty()) add("alarm", "event", "Alarm", {{"state_topic", topics.alarm}, {"event_types", rules}});

  return json_text(
      {{"device",
        {{"identifiers", {topics.device}}, {"name", camera.config.settings.name}, {"manufacturer", "Stillwatch"}}},
       {"origin", {{"name", "Stillwatch"}, {"sw_version", STILLWATCH_VERSION}}},
       {"components", components}});
}

std::string removal_payload(const std::string& before, const std::string& after) {
  Json payload = Json::parse(after);
  const Json earlier = Json::parse(before);
  for (const auto& [key, component] : earlier.at("components").items()) {
    payload["components"].emplace(key, Json{{"platform", component.at("platform")}});
  }
  return json_text(payload);
}

}  // namespace stillwatch::service
