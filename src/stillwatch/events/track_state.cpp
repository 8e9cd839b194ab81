#include "stillwatch/events/track_state.h"

#include <nlohmann/json.hpp>

#include "stillwatch/core/json.h"

namespace stillwatch::events {
namespace {

Json json_of(const Stay& stay) { return {{"since", stay.since}, {"alarmed", stay.alarmed}}; }

Stay stay_in(const Json& json, double until) { return {json.at("since"), until, json.at("alarmed")}; }

Json json_of(Point point) { return {rounded(point.x, 1), rounded(point.y, 1)}; }

Point point_in(const Json& json) { return {json.at(0), json.at(1)}; }

Object object_in(const Json& json) {
  const Json& box = json.at("box");
  Object object{.box = {box.at(0), box.at(1), box.at(2), box.at(3)},
                .source = json.at("source") == name_of(Source::network) ? Source::network : Source::motion,
                .score = json.at("score"),
                .track = json.at("track").get<int>(),
                .velocity = point_in(json.at("velocity"))};
  if (!json.at("label").is_null()) object.label = json["label"].get<std::string>();
  if (json.contains("class")) object.detected_as = json["class"].get<std::string>();
  return object;
}

}  // namespace

std::string TrackState::saved() const {
  Json json = Json::parse(object_json(object));
  json.update({{"velocity", json_of(object.velocity)},
               {"size", {size.width, size.height}},
               {"seen_at", seen_at},
               {"in_view", json_of(in_view)},
               {"zones", Json::object()},
               {"sides", Json::object()},
               {"resting_place", json_of(resting_place)},
               {"resting_since", resting_since},
               {"travelled", travelled},
               {"silent", silent},
               {"past", Json::array()}});
  for (const auto& [name, stay] : zones) json["zones"][name] = json_of(stay);
  for (const auto& [name, line] : lines) json["sides"][name] = line.side();
  for (const auto& [event, inside] : past) {
    json["past"].push_back({name_of(event.kind), rounded(event.time, 3), event.zone, event.line, event.direction,
                            event.dwell.value_or(0), event.alarms, inside});
  }
  return json_text(json);
}

TrackState TrackState::restored(const std::string& saved, const std::string& camera, const Layout& layout,
                                double until) {
  const Json json = Json::parse(saved);
  TrackState track{.object = object_in(json),
                   .size = {json.at("size").at(0), json.at("size").at(1)},
                   .seen_at = json.at("seen_at"),
                   .in_view = stay_in(json.at("in_view"), until),
                   .resting_place = point_in(json.at("resting_place")),
                   .resting_since = json.at("resting_since"),
                   .travelled = json.at("travelled"),
                   .silent = json.at("silent"),
                   .awaited = true};
  for (const auto& [name, stay] : json.at("zones").items()) track.zones[name] = stay_in(stay, until);
  for (const Line& line : layout.lines) {
    if (json.at("sides").contains(line.name))
      track.lines[line.name].resume(line, FootPoint(track.object.box, track.size), json["sides"][line.name]);
  }
  for (const Json& event : json.at("past")) {
    track.past.emplace_back(Event{.kind = kind_named(event.at(0).get<std::string>()).value_or(Kind::named),
                                  .time = event.at(1),
                                  .camera = camera,
                                  .object = track.object,
                                  .zone = event.at(2),
                                  .line = event.at(3),
                                  .direction = event.at(4),
                                  .dwell = event.at(5).get<double>(),
                                  .alarms = event.at(6)},
                            event.at(7));
  }
  return track;
}

}  // namespace stillwatch::events
