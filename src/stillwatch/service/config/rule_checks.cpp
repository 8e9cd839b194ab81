#include "stillwatch/service/config/rule_checks.h"

#include <algorithm>
#include <ranges>

#include "stillwatch/core/error.h"
#include "stillwatch/service/config/section.h"

namespace stillwatch::service {
namespace {

void require_known(const RuleConfig& entry, const char* what, const std::vector<std::string>& used,
                   const std::vector<std::string>& known) {
  for (const std::string& name : used) {
    require(std::ranges::contains(known, name), "{}the rule \"{}\" names the {} \"{}\", which does not exist{}",
            entry.where, entry.rule.name, what, name, suggestion(name, known));
  }
}

template <class Range>
bool meets(const std::vector<std::string>& wanted, const Range& offered) {
  return wanted.empty() || std::ranges::find_first_of(wanted, offered) != wanted.end();
}

bool has_places_of(const events::Rule& rule, const CameraConfig& camera) {
  const auto fits = [&](const events::Line& line) {
    return meets(rule.lines, std::array{line.name}) && meets(rule.directions, line.directions);
  };
  return rule.covers(camera.settings.name) &&
         meets(rule.zones, camera.layout.zones | std::views::transform(&events::Zone::name)) &&
         ((rule.lines.empty() && rule.directions.empty()) || std::ranges::any_of(camera.layout.lines, fits));
}

/// With no cameras yet, one may come through the API.
template <class Test>
void require_camera(const Config& config, const RuleConfig& entry, const char* lack, const Test& suits) {
  const auto can_fire = [&](const CameraConfig& camera) { return has_places_of(entry.rule, camera) && suits(camera); };
  require(config.cameras.empty() || std::ranges::any_of(config.cameras, can_fire),
          "{}the rule \"{}\" can never fire: {}", entry.where, entry.rule.name, lack);
}

}  // namespace

void check_places(const Config& config) {
  for (const RuleConfig& entry : config.rules) {
    const events::Rule& rule = entry.rule;
    std::vector<std::string> names;
    std::vector<std::string> zones;
    std::vector<std::string> lines;
    std::vector<std::string> directions;
    for (const CameraConfig& one : config.cameras) {
      names.push_back(one.settings.name);
      if (!rule.covers(one.settings.name)) continue;
      for (const events::Zone& zone : one.layout.zones) zones.push_back(zone.name);
      for (const events::Line& line : one.layout.lines) {
        lines.push_back(line.name);
        if (!rule.lines.empty() && !std::ranges::contains(rule.lines, line.name)) continue;
        directions.append_range(line.directions);
      }
    }
    require_known(entry, "camera", rule.cameras, names);
    require_known(entry, "zone", rule.zones, zones);
    require_known(entry, "line", rule.lines, lines);
    require_known(entry, "direction", rule.directions, directions);
    require_camera(config, entry, "no camera has both its zone and its line", [](const CameraConfig&) { return true; });
    if (rule.awaited_kinds() == std::vector{events::Kind::frozen})
      require_camera(config, entry, "\"frozen_after\" is 0",
                     [](const CameraConfig& camera) { return camera.settings.options.frozen_after > 0; });
  }
}

void check_classes(const Config& config, const std::vector<std::string>& names) {
  for (const RuleConfig& entry : config.rules) {
    const std::vector<std::string>& labels = entry.rule.labels;
    require_camera(config, entry, "the \"classes\" of its cameras leave its labels out",
                   [&](const CameraConfig& camera) {
                     const std::vector<std::string>& classes = camera.settings.options.selection.classes;
                     return classes.empty() || meets(labels, classes) || meets(labels, names) || meets(classes, names);
                   });
  }
}

void check_labels(const Config& config, const std::vector<std::string>& labels) {
  for (const RuleConfig& entry : config.rules) require_known(entry, "label", entry.rule.labels, labels);
}

void check_states(const Config& config, const std::vector<std::string>& states) {
  for (const RuleConfig& entry : config.rules) require_known(entry, "state", entry.rule.states, states);
}

}  // namespace stillwatch::service
