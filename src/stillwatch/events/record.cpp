#include "stillwatch/events/record.h"

#include <format>
#include <nlohmann/json.hpp>

#include "stillwatch/core/json.h"

namespace stillwatch::events {

std::string record_of(const Event& event, std::optional<int64_t> id, bool has_snapshot) {
  Json json = {{"id", id ? Json(*id) : Json()},
               {"time", rounded(event.time, 3)},
               {"camera", event.camera},
               {"kind", name_of(event.kind)}};
  if (event.object) {
    json.update(Json::parse(object_json(*event.object)));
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
  return json_text(json);
}

}  // namespace stillwatch::events
