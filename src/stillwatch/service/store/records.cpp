#include "stillwatch/service/store/records.h"

#include <format>
#include <nlohmann/json.hpp>

#include "stillwatch/core/csv.h"
#include "stillwatch/core/text.h"
#include "stillwatch/events/clock.h"

namespace stillwatch::service {

Json json_of(const Object& object) {
  const Box& box = object.box;
  return {{"box", {rounded(box.left, 1), rounded(box.top, 1), rounded(box.width, 1), rounded(box.height, 1)}},
          {"source", name_of(object.source)},
          {"label", object.label ? Json(*object.label) : Json()},
          {"score", rounded(object.score, 3)},
          {"track", object.track ? Json(*object.track) : Json()}};
}

std::string record_of(const events::Event& event, std::optional<int64_t> id, bool has_snapshot) {
  Json json = {{"id", id ? Json(*id) : Json()},
               {"time", rounded(event.time, 3)},
               {"camera", event.camera},
               {"kind", name_of(event.kind)}};
  if (event.object) {
    json.update(json_of(*event.object));
    json["width"] = event.size.width;
    json["height"] = event.size.height;
  }
  for (const auto& [key, text] : {std::pair{"zone", &event.zone},
                                  {"line", &event.line},
                                  {"direction", &event.direction},
                                  {"state", &event.state},
                                  {"reason", &event.reason}}) {
    if (!text->empty()) json[key] = *text;
  }
  if (event.dwell) json["dwell"] = rounded(*event.dwell, 1);
  json["alarms"] = event.alarms;
  json["snapshot"] = id && has_snapshot ? Json(std::format("/api/events/{}/snapshot.jpg", *id)) : Json();
  return text_of(json);
}

std::string sentence_of(const std::string& record) {
  const Json json = Json::parse(record);
  std::string line = std::format("{}  {}:", events::local_text(json.at("time")), json.value("camera", ""));
  if (json.contains("track")) {
    line += std::format(" {} #{}", json.at("label").is_null() ? "something" : json.value("label", ""),
                        json.at("track").dump());
  }
  for (const char* key : {"kind", "zone", "line", "direction", "state"}) {
    if (json.contains(key)) line += " " + json.value(key, "");
  }
  if (json.contains("dwell")) line += std::format(" after {:.0f} s", json.value("dwell", 0.0));
  for (const Json& rule : json.at("alarms")) line += "  ALARM " + rule.get<std::string>();
  return line;
}

std::string csv_row_of(const std::string& record) {
  const Json json = Json::parse(record);
  std::string row = std::format("{},{}", json.at("id").dump(), events::local_text(json.at("time")));
  for (const char* key :
       {"camera", "kind", "track", "label", "zone", "line", "direction", "dwell", "state", "reason"}) {
    const auto value = json.find(key);
    row += ',';
    if (value == json.end() || value->is_null()) continue;
    row += value->is_string() ? csv_cell(value->get_ref<const std::string&>()) : value->dump();
  }
  const std::vector<std::string> alarms = json.at("alarms");
  return std::format("{},{}\n", row, csv_cell(join(alarms, "; ")));
}

}  // namespace stillwatch::service
