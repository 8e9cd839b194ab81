#include "stillwatch/service/cameras/camera_state.h"

#include <nlohmann/json.hpp>

#include "stillwatch/media/url.h"
#include "stillwatch/service/config/camera_keys.h"

namespace stillwatch::service {
namespace {

Json json_of(const pipeline::SceneState& scene) {
  Json probabilities = Json::object();
  for (const auto& [name, probability] : scene.probabilities) probabilities[name] = rounded(probability, 3);
  return {{"label", scene.label}, {"confidence", rounded(scene.confidence, 3)}, {"probabilities", probabilities}};
}

}  // namespace

Json json_of(const CameraState& state) {
  const CameraConfig& config = state.plan->config;
  const auto if_seen = [&](const Json& value) { return state.picture ? value : Json(); };
  const std::optional<distill::LearningStatus>& learning = state.learning;
  Json json = {{"name", config.settings.name},
               {"status", name_of(state.status)},
               {"reason", text_or_null(state.reason)},
               {"since", rounded(state.since, 3)},
               {"id", config.id},
               {"url", config.settings.url.shown()},
               {"added", config.added},
               {"time", if_seen(rounded(state.time, 3))},
               {"width", if_seen(state.located.size.width)},
               {"height", if_seen(state.located.size.height)},
               {"objects", Json::array()},
               {"scene", state.scene ? json_of(*state.scene) : Json()},
               {"zones", Json::object()},
               {"lines", Json::object()},
               {"looks", state.looks},
               {"looks_per_second", rounded(state.looks_per_second, 2)},
               {"slowed", text_or_null(state.slowed)},
               {"own_detector", learning ? Json(learning->student_answers ? "active" : "learning") : Json()},
               {"agreement", learning && learning->agreement ? Json(rounded(*learning->agreement, 3)) : Json()},
               {"delay", rounded(state.delay, 3)},
               {"dropped", state.dropped},
               {"failures", state.failures},
               {"stages", Json::object()},
               {"layout", json_of(config.layout, config.fixed_privacy)}};
  for (const Object& object : state.located.objects) json["objects"].push_back(Json::parse(object_json(object)));
  for (const events::Zone& zone : config.layout.zones) json["zones"][zone.name] = state.tracks_in(zone.name);
  for (const events::Line& line : config.layout.lines) {
    for (const std::string& way : line.directions) json["lines"][line.name][way] = state.crossings_of(line.name, way);
  }
  for (const auto& [stage, cost] : state.stages) {
    json["stages"][stage] = {{"calls", cost.calls},
                             {"cpu_seconds", rounded(cost.cpu_seconds, 4)},
                             {"wall_seconds", rounded(cost.wall_seconds, 4)}};
  }
  return json;
}

}  // namespace stillwatch::service
