#include "stillwatch/events/rules.h"

#include <algorithm>
#include <cstdio>
#include <ctime>

namespace stillwatch::events {
namespace {

template <class T>
bool allows(const std::vector<T>& list, const T& value) {
  return list.empty() || std::ranges::contains(list, value);
}

Kind implied_kind(const Rule& rule) {
  if (!rule.lines.empty() || !rule.directions.empty()) return Kind::crossed;
  if (!rule.states.empty()) return Kind::state;
  if (rule.dwell > 0) return Kind::lingered;
  return rule.zones.empty() ? Kind::appeared : Kind::entered;
}

}  // namespace

std::optional<Hours> Hours::parse(const std::string& text) {
  std::array<unsigned, 4> n{};
  int used = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): two digits cannot overflow
  if (std::sscanf(text.c_str(), "%2u:%2u - %2u:%2u %n", n.data(), &n[1], &n[2], &n[3], &used) != 4) return std::nullopt;
  if (used != std::ssize(text) || n[0] > 23 || n[1] > 59 || n[2] > 24 || n[3] > 59) return std::nullopt;
  const Hours hours{static_cast<int>(n[0] * 60 + n[1]), static_cast<int>(n[2] * 60 + n[3])};
  if (hours.to_minute > 24 * 60 || hours.from_minute == hours.to_minute) return std::nullopt;
  return hours;
}

bool Hours::contains(double time) const {
  const auto seconds = static_cast<time_t>(time);
  tm local{};
  localtime_r(&seconds, &local);  // libstdc++'s current_zone() ignores TZ.
  const int minute = local.tm_hour * 60 + local.tm_min;
  const bool started = minute >= from_minute;
  const bool unfinished = minute < to_minute;
  return from_minute < to_minute ? started && unfinished : started || unfinished;
}

bool Rule::covers(const std::string& camera) const { return allows(cameras, camera); }

std::vector<Kind> Rule::awaited_kinds() const { return kinds.empty() ? std::vector{implied_kind(*this)} : kinds; }

std::string_view Rule::condition_lacked_by(Kind kind) const {
  const bool of_track = kind < Kind::state;
  if (!labels.empty() && !of_track) return "label";
  if (!zones.empty() && !of_track) return "zone";
  if (!lines.empty() && kind != Kind::crossed) return "line";
  if (!directions.empty() && kind != Kind::crossed) return "direction";
  if (!states.empty() && kind != Kind::state) return "state";
  return dwell > 0 && kind != Kind::lingered && kind != Kind::exited && kind != Kind::left ? "dwell" : "";
}

bool Rule::matches(const Event& event, const std::vector<std::string>& inside) const {
  if (kinds.empty() ? event.kind != implied_kind(*this) : !allows(kinds, event.kind)) return false;
  const auto is_listed = [&](const std::string& zone) { return allows(zones, zone); };
  const bool in_zone = is_listed(event.zone) || (event.zone.empty() && std::ranges::any_of(inside, is_listed));
  const auto is_meant = [&](const std::string& label) { return event.object && event.object->is_a(label); };
  const bool has_label = labels.empty() || std::ranges::any_of(labels, is_meant);
  return in_zone && covers(event.camera) && has_label && allows(lines, event.line) &&
         allows(directions, event.direction) && allows(states, event.state) && event.dwell.value_or(0) >= dwell &&
         (hours.empty() || std::ranges::any_of(hours, [&](const Hours& span) { return span.contains(event.time); }));
}

void raise_alarms(Event& event, const std::vector<Rule>& rules, const std::vector<std::string>& inside) {
  for (const Rule& rule : rules) {
    if (rule.matches(event, inside)) event.alarms.push_back(rule.name);
  }
}

}  // namespace stillwatch::events
