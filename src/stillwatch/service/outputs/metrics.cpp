#include "stillwatch/service/outputs/metrics.h"

#include <ranges>

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

namespace stillwatch::service {
namespace {

using Labels = std::vector<prometheus::ClientMetric::Label>;

class Metrics {
 public:
  /// It is a counter if its name ends in _total. An unknown value is left out.
  void add(const std::string& name, const char* help, std::optional<double> value, Labels labels = {}) {
    if (!value) return;
    prometheus::MetricFamily& family = families_[name];
    family.name = "stillwatch_" + name;
    family.help = help;
    family.type = name.ends_with("_total") ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge;
    prometheus::ClientMetric& metric = family.metric.emplace_back();
    metric.label = std::move(labels);
    metric.counter.value = metric.gauge.value = *value;
  }

  std::string text() const {
    return prometheus::TextSerializer().Serialize(families_ | std::views::values | std::ranges::to<std::vector>());
  }

 private:
  std::map<std::string, prometheus::MetricFamily> families_;
};

void add_camera(Metrics& metrics, const CameraState& camera) {
  const CameraConfig& config = camera.plan->config;
  const auto add = [&](const std::string& name, const char* help, double value, Labels labels = {}) {
    labels.insert(labels.begin(), {"camera", config.settings.name});
    metrics.add(name, help, value, std::move(labels));
  };
  using enum events::Kind;
  for (const events::Kind status : {online, offline, frozen, blind}) {
    add("camera_status", "1 for the status that a camera has", camera.status == status ? 1 : 0,
        {{"status", std::string(name_of(status))}});
  }
  add("looks_total", "Frames analysed", camera.looks);
  add("dropped_frames_total", "Frames that were due but came faster than they could be analysed", camera.dropped);
  add("connection_failures_total", "Connections that failed or were lost", camera.failures);
  add("delay_seconds", "From the newest frame's arrival to the end of its analysis", camera.delay);
  add("objects", "Tracks in view", camera.tracks);
  for (const auto& [stage, cost] : camera.stages) {
    add("stage_calls_total", "Times that a stage ran", cost.calls, {{"stage", stage}});
    add("stage_cpu_seconds_total", "CPU time of the thread that ran a stage", cost.cpu_seconds, {{"stage", stage}});
    add("stage_seconds_total", "Time that a stage took", cost.wall_seconds, {{"stage", stage}});
  }
  for (const events::Zone& zone : config.layout.zones) {
    add("zone_objects", "Tracks in a zone", camera.tracks_in(zone.name), {{"zone", zone.name}});
  }
  for (const events::Line& line : config.layout.lines) {
    for (const std::string& way : line.directions) {
      add("crossings_total", "Crossings of a line", camera.crossings_of(line.name, way),
          {{"line", line.name}, {"direction", way}});
    }
  }
  if (camera.scene) add("scene_state", "1 for the state that a scene is in", 1, {{"state", camera.scene->label}});
}

}  // namespace

std::string metrics_text(const ServiceStatus& service, const std::vector<CameraState>& cameras) {
  Metrics metrics;
  for (const CameraState& camera : cameras) add_camera(metrics, camera);
  for (const auto& [key, count] : service.store.events) {
    metrics.add("events_total", "Events", count, {{"camera", key.first}, {"kind", std::string(name_of(key.second))}});
  }
  metrics.add("start_time_seconds", "When the service started, since 1970", service.started);
  metrics.add("cpu_seconds_total", "CPU time of the whole service", service.cpu_seconds);
  metrics.add("pace", "The share of its looks that the limits of temperature and power leave a camera",
              service.pace.share);
  metrics.add("temperature_celsius", "The hottest processor", service.readings.celsius);
  metrics.add("power_watts", "Power", service.readings.watts, {{"covers", service.readings.covers}});
  metrics.add("energy_joules_total", "Energy", service.readings.joules, {{"covers", service.readings.covers}});
  metrics.add("store_writable", "0 while events cannot be stored", service.store.problem.empty() ? 1 : 0);
  metrics.add("unstored_events_total", "Events that were announced but could not be stored", service.store.unstored);
  metrics.add("damaged_files", "Files that have been set aside in the data folder", service.set_aside.size());
  if (service.mqtt) {
    metrics.add("mqtt_connected", "1 while the broker is connected", service.mqtt->connected ? 1 : 0);
    metrics.add("mqtt_lost_total", "Unstored events that the broker was away too long for", service.mqtt->lost);
    metrics.add("mqtt_behind_seconds", "How long events have been waiting for the broker",
                service.mqtt->seconds_behind);
  }
  for (size_t i = 0; i < service.webhooks.size(); ++i) {
    const Labels labels = {{"webhook", std::to_string(i + 1)}, {"host", service.webhooks[i].host}};
    metrics.add("webhook_delivered_total", "Events that a webhook took", service.webhooks[i].delivered, labels);
    metrics.add("webhook_lost_total", "Events that a webhook never got", service.webhooks[i].lost, labels);
    metrics.add("webhook_behind_seconds", "How long events have been waiting for a webhook",
                service.webhooks[i].seconds_behind, labels);
  }
  return metrics.text();
}

}  // namespace stillwatch::service
