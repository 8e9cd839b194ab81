#include "stillwatch/service/store/records.h"

#include <format>
#include <nlohmann/json.hpp>

#include "stillwatch/core/csv.h"
#include "stillwatch/core/json.h"
#include "stillwatch/core/text.h"
#include "stillwatch/events/clock.h"

namespace stillwatch::service {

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
