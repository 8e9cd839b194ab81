#include "stillwatch/service/outputs/mqtt.h"

#include <spdlog/spdlog.h>

#include <format>
#include <nlohmann/json.hpp>

#include "stillwatch/service/names.h"
#include "stillwatch/service/outputs/home_assistant.h"

namespace stillwatch::service {
namespace {

constexpr double kEventSeconds = 0.05;
constexpr double kStateSeconds = 0.25;

}  // namespace

Mqtt::Mqtt(MqttConfig config, pipeline::Shard shard, const Site& site, Outbox& outbox, const EventHistory& history)
    : config_(std::move(config)),
      status_topic_(config_.topic + (shard.count == 1 ? "/status" : std::format("/status-{}", shard.index))),
      site_(site),
      history_(history),
      events_(outbox, kName, "the MQTT broker"),
      broker_(config_, status_topic_),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Mqtt::run(const std::stop_token& stop) {
  double states_due = 0;
  while (!stop.stop_requested()) {
    if (broker_.work(kEventSeconds)) {
      // The broker may have forgotten everything.
      for (auto& [id, retained] : retained_) {
        retained.plan.reset();
        retained.state.clear();
      }
      states_due = 0;
    }
    connected_ = broker_.connected();
    try {
      if (broker_.ready() && wall_seconds() >= states_due) {
        states_due = wall_seconds() + kStateSeconds;
        publish_cameras();
      }
      while (const auto entry = broker_.ready() ? events_.next(0) : std::nullopt) {
        publish_event(entry->event);
        in_flight_.emplace_back(broker_.published(), entry->after);
      }
    } catch (const std::exception& error) {
      spdlog::warn("MQTT: {}", error.what());
    }
    for (; !in_flight_.empty() && in_flight_.front().first <= broker_.acknowledged(); in_flight_.pop_front())
      events_.confirm(in_flight_.front().second, true);
    events_.log_progress();
  }
}

void Mqtt::publish_cameras() {
  std::map<std::string, Retained> gone = std::exchange(retained_, {});
  for (const CameraState& camera : site_.states()) {
    const std::string& id = camera.plan->config.id;
    retained_.insert(gone.extract(id));
    publish_camera(camera, retained_[id]);
  }
  for (const auto& [id, retained] : gone) {
    const Topics topics(config_, id);
    for (const std::string& topic : {topics.discovery, topics.state, topics.snapshot}) {
      if (!topic.empty()) broker_.publish(topic, "", true);
    }
  }
}

void Mqtt::publish_camera(const CameraState& camera, Retained& retained) {
  const Topics topics(config_, camera.plan->config.id);
  if (std::exchange(retained.plan, camera.plan) != camera.plan && !topics.discovery.empty()) {
    const std::string payload = discovery_payload(*camera.plan, topics, status_topic_);
    const std::string removal = retained.discovery.empty() ? payload : removal_payload(retained.discovery, payload);
    if (removal != payload) broker_.publish(topics.discovery, removal, true);
    if (payload != retained.discovery || retained.state.empty()) broker_.publish(topics.discovery, payload, true);
    retained.discovery = payload;
  }
  // The broker holds a picture from before.
  const events::Layout& layout = camera.plan->config.layout;
  if (std::tie(retained.privacy, retained.privacy_unknown) != std::tie(layout.privacy, layout.privacy_unknown)) {
    std::tie(retained.privacy, retained.privacy_unknown) = std::tie(layout.privacy, layout.privacy_unknown);
    broker_.publish(topics.snapshot, "", true);
  }
  const std::string state = state_payload(camera);
  if (std::exchange(retained.state, state) != state) broker_.publish(topics.state, state, true);
}

void Mqtt::publish_event(const Announcement& event) {
  const Topics topics(config_, id_of(event.camera));
  broker_.publish(topics.event, event.record, false);
  // The snapshot goes first, so that an automation triggered by the alarm finds it.
  try {
    const bool has_picture =
        event.id && (event.alarm || event.kind == events::Kind::appeared) && retained_.contains(id_of(event.camera));
    if (const std::optional<EventHistory::Snapshot> stored =
            has_picture ? history_.snapshot(*event.id) : std::nullopt) {
      if (const StoredPrivacy privacy = site_.stored_privacy(); !privacy.unknown)
        broker_.publish(topics.snapshot, privacy.snapshot(stored->camera, stored->jpeg), true);
    }
  } catch (const std::exception& error) {
    spdlog::warn("MQTT: an event goes without its picture: {}", error.what());
  }
  if (!event.alarm) return;
  Json alarm = Json::parse(event.record);
  for (const Json& rule : Json(alarm.at("alarms"))) {
    alarm["event_type"] = rule;
    broker_.publish(topics.alarm, json_text(alarm), false);
  }
}

}  // namespace stillwatch::service
