#include <format>
#include <nlohmann/json.hpp>
#include <ranges>

#include "stillwatch/service/api/routes.h"
#include "stillwatch/service/outputs/metrics.h"
#include "stillwatch/service/service.h"

namespace stillwatch::service::api {
namespace {

using http::Request;
using http::Response;

constexpr unsigned char kDescription[] = {
#embed "docs/openapi.json"
};

Json number_or_null(std::optional<double> value) { return value ? Json(rounded(*value, 2)) : Json(); }

Json json_of(const ServiceStatus& status) {
  Json webhooks = Json::array();
  for (const auto& hook : status.webhooks) {
    webhooks.push_back({{"host", hook.host},
                        {"delivered", hook.delivered},
                        {"lost", hook.lost},
                        {"seconds_behind", rounded(hook.seconds_behind, 1)}});
  }
  const Reach& reach = status.store.reach;
  const Json store = {{"problem", text_or_null(status.store.problem)},
                      {"unstored", status.store.unstored},
                      {"reach",
                       {{"events", number_or_null(reach.events)},
                        {"details", number_or_null(reach.details)},
                        {"pictures", number_or_null(reach.pictures)},
                        {"alarm_pictures", number_or_null(reach.alarm_pictures)}}},
                      {"set_aside", status.set_aside}};
  return {{"version", STILLWATCH_VERSION},
          {"started", rounded(status.started, 3)},
          {"shard", {{"index", status.shard.index}, {"count", status.shard.count}}},
          {"detector", status.detector},
          {"precision", status.precision ? Json(name_of(*status.precision)) : Json()},
          {"device", name_of(status.device)},
          {"threads", status.threads},
          {"cpu_seconds", rounded(status.cpu_seconds, 3)},
          {"pace", rounded(status.pace.share, 2)},
          {"slowed", text_or_null(status.pace.cause)},
          {"celsius", number_or_null(status.readings.celsius)},
          {"thermometer", text_or_null(status.readings.thermometer)},
          {"watts", number_or_null(status.readings.watts)},
          {"joules", number_or_null(status.readings.joules)},
          {"power_covers", text_or_null(status.readings.covers)},
          {"store", store},
          {"privacy_unknown", status.privacy_unknown},
          {"mqtt", status.mqtt ? Json{{"connected", status.mqtt->connected},
                                      {"lost", status.mqtt->lost},
                                      {"seconds_behind", rounded(status.mqtt->seconds_behind, 1)}}
                               : Json()},
          {"webhooks", webhooks}};
}

// Always 200: a restart would cure neither a full disk nor a missing broker, and would stop the watching.
Response health(const ServiceStatus& status) {
  Json problems = Json::array();
  if (!status.store.problem.empty()) problems.push_back("events cannot be stored");
  if (status.mqtt && !status.mqtt->connected) problems.push_back("the MQTT broker is not connected");
  if (status.mqtt && status.mqtt->seconds_behind > 0) problems.push_back("the MQTT broker is behind");
  for (const auto& [i, hook] : std::views::enumerate(status.webhooks)) {
    if (hook.seconds_behind > 0) problems.push_back(std::format("webhook {} is behind", i + 1));
  }
  if (!status.set_aside.empty()) problems.push_back("a damaged file has been set aside");
  if (status.privacy_unknown) problems.push_back("the privacy masks cannot be read");
  return Response::json({{"status", problems.empty() ? "ok" : "degraded"}, {"problems", problems}});
}

}  // namespace

void add_system_routes(http::Router& router, Service& service) {
  router.add("GET", "/healthz", [&](const Request&) { return health(service.status()); }, http::Access::open);
  router.add("GET", "/metrics", [&](const Request&) {
    return Response{200, "text/plain; version=0.0.4; charset=utf-8",
                    metrics_text(service.status(), service.site().states())};
  });
  router.add("GET", "/api/status", [&](const Request&) { return Response::json(json_of(service.status())); });
  router.add("POST", "/api/reload", [&](const Request&) { return Response::json({{"pending", service.reload()}}); });
  router.add(
      "GET", "/api/openapi.json",
      [](const Request&) { return Response{200, "application/json", std::string(std::from_range, kDescription)}; },
      http::Access::open);
}

}  // namespace stillwatch::service::api
