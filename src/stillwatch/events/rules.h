#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stillwatch/events/event.h"

namespace stillwatch::events {

/// A stretch of each day on the local clock. It passes midnight if it ends before it starts.
struct Hours {
  int from_minute = 0;
  int to_minute = 0;

  /// From text such as "22:00-06:30".
  static std::optional<Hours> parse(const std::string& text);
  bool contains(double time) const;
};

/// Says which events are alarms. An empty list allows anything.
struct Rule {
  std::string name;
  std::vector<std::string> cameras;
  /// If empty, what the other conditions imply: lingered, entered, crossed or state, or else appeared.
  std::vector<Kind> kinds;
  /// Each is met by a user's name, or by the detector's class that the name refines.
  std::vector<std::string> labels;
  std::vector<std::string> zones;
  std::vector<std::string> lines;
  std::vector<std::string> directions;
  std::vector<std::string> states;
  double dwell = 0;
  std::vector<Hours> hours;

  bool covers(const std::string& camera) const;
  /// Its `kinds`, or the one that is implied.
  std::vector<Kind> awaited_kinds() const;
  /// One of its conditions that no event of this kind can meet, by its key in a configuration. Empty if there is none.
  std::string_view condition_lacked_by(Kind kind) const;
  /// `inside` names the zones that the event's object is in, which count where the event has no zone of its own.
  bool matches(const Event& event, const std::vector<std::string>& inside = {}) const;
};

/// Adds the names of the rules that match to the event's alarms.
void raise_alarms(Event& event, const std::vector<Rule>& rules, const std::vector<std::string>& inside = {});

}  // namespace stillwatch::events
