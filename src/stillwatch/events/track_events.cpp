#include "stillwatch/events/track_events.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace stillwatch::events {
namespace {

/// Longer than the tracker keeps the id of an occluded object.
constexpr double kGoneSeconds = 3;
constexpr double kStoppedSeconds = 3;
constexpr size_t kEventsRemembered = 16;

}  // namespace

void TrackEvents::configure(Layout layout, std::vector<Rule> rules) {
  const auto keeps_line = [&](const std::string& name) {
    const auto before = std::ranges::find(layout_.lines, name, &Line::name);
    const auto after = std::ranges::find(layout.lines, name, &Line::name);
    const auto ends = [](const Line& line) { return std::array{line.from.x, line.from.y, line.to.x, line.to.y}; };
    return after != layout.lines.end() && ends(*before) == ends(*after);
  };
  for (auto& [id, track] : tracks_) {
    std::erase_if(track.lines, [&](const auto& entry) { return !keeps_line(entry.first); });
    std::erase_if(track.zones,
                  [&](const auto& in) { return !std::ranges::contains(layout.zones, in.first, &Zone::name); });
  }
  layout_ = std::move(layout);
  rules_ = std::move(rules);
}

std::vector<Event> TrackEvents::update(const Located& located, double clock) {
  time_ = located.time;
  clock_ = clock;
  for (const Object& object : located.objects) {
    if (object.track) follow(object, located.size);
  }
  for (auto entry = tracks_.begin(); entry != tracks_.end();) {
    const bool gone = time_ - entry->second.in_view.until > kGoneSeconds;
    if (gone) end(entry->second);
    entry = gone ? tracks_.erase(entry) : std::next(entry);
  }
  return std::exchange(events_, {});
}

std::vector<Event> TrackEvents::finish() {
  for (auto& [id, track] : tracks_) end(track);
  tracks_.clear();
  return std::exchange(events_, {});
}

std::map<std::string, int> TrackEvents::occupancy() const {
  std::map<std::string, int> counts;
  for (const Zone& zone : layout_.zones) counts[zone.name] = 0;
  for (const auto& [id, track] : tracks_) {
    for (const auto& [zone, stay] : track.zones) ++counts[zone];
  }
  return counts;
}

void TrackEvents::follow(const Object& object, Size size) {
  const auto [entry, is_new] = tracks_.try_emplace(*object.track);
  TrackState& track = entry->second;
  const std::optional<std::string> label = std::exchange(track.object, object).label;
  if (!object.label) track.object.label = label;
  track.size = size;
  track.in_view.until = time_;
  if (is_new) {
    track.in_view.since = track.resting_since = time_;
    track.resting_place = object.box.centre();
    emit(track, {.kind = Kind::appeared});
  } else if (track.object.label != label) {
    rename(track);
  }
  const FootPoint foot(object.box, size);
  follow_zones(track, foot);
  for (const Line& line : layout_.lines) {
    if (const std::optional<int> direction = track.lines[line.name].step(line, foot)) {
      emit(track, {.kind = Kind::crossed, .line = line.name, .direction = line.directions.at(*direction)});
    }
  }
  follow_rest(track);
  check_dwell(track, "", track.in_view);
}

// A moving object is reported before the detector has labelled it, so rules on labels are run again on its past events.
void TrackEvents::rename(TrackState& track) {
  emit(track, {.kind = Kind::named});
  std::vector<std::string>& alarms = events_.back().alarms;
  for (auto& [event, inside] : track.past) {
    event.object->label = track.object.label;
    for (const Rule& rule : rules_) {
      if (std::ranges::contains(event.alarms, rule.name) || !rule.matches(event, inside)) continue;
      event.alarms.push_back(rule.name);
      if (!std::ranges::contains(alarms, rule.name)) alarms.push_back(rule.name);
    }
  }
}

void TrackEvents::follow_zones(TrackState& track, const FootPoint& foot) {
  for (const Zone& zone : layout_.zones) {
    const auto stay = track.zones.find(zone.name);
    if (stay == track.zones.end()) {
      if (!foot.is_in(zone.region)) continue;
      track.zones[zone.name] = {time_, time_};
      emit(track, {.kind = Kind::entered, .zone = zone.name});
    } else if (foot.is_clear_of(zone.region)) {
      emit(track, {.kind = Kind::exited, .zone = zone.name, .dwell = stay->second.until - stay->second.since});
      track.zones.erase(stay);
    } else if (foot.is_in(zone.region)) {
      stay->second.until = time_;
      check_dwell(track, zone.name, stay->second);
    }
  }
}

void TrackEvents::follow_rest(TrackState& track) {
  const Box& box = track.object.box;
  const float distance = std::hypot(box.centre().x - track.resting_place.x, box.centre().y - track.resting_place.y);
  // Hysteresis: starting to move takes a larger shift than staying in motion, so a parked object whose box jitters
  // stops only once.
  if (distance > (track.travelled ? 0.15F : 0.75F) * std::sqrt(box.area())) {
    track.resting_place = box.centre();
    track.resting_since = time_;
    track.travelled = true;
  } else if (track.travelled && time_ - track.resting_since >= kStoppedSeconds) {
    track.travelled = false;
    emit(track, {.kind = Kind::stopped});
  }
}

void TrackEvents::check_dwell(TrackState& track, const std::string& zone, Stay& stay) {
  for (const Rule& rule : rules_) {
    if (rule.dwell <= 0 || rule.zones.empty() != zone.empty() || stay.alarmed.contains(rule.name)) continue;
    Event event = describe(track, {.kind = Kind::lingered, .zone = zone, .dwell = stay.until - stay.since});
    if (!rule.matches(event)) continue;
    stay.alarmed.insert(rule.name);
    event.alarms = {rule.name};
    events_.push_back(std::move(event));
  }
}

void TrackEvents::end(TrackState& track) {
  for (const auto& [zone, stay] : track.zones) {
    emit(track, {.kind = Kind::exited, .zone = zone, .dwell = stay.until - stay.since});
  }
  emit(track, {.kind = Kind::left, .dwell = track.in_view.until - track.in_view.since});
}

Event TrackEvents::describe(const TrackState& track, Event event) const {
  event.time = clock_;
  event.camera = camera_;
  event.object = track.object;
  event.size = track.size;
  return event;
}

void TrackEvents::emit(TrackState& track, Event event) {
  event = describe(track, std::move(event));
  std::vector<std::string> inside;
  for (const Zone& zone : layout_.zones) {
    if (FootPoint(track.object.box, track.size).is_in(zone.region)) inside.push_back(zone.name);
  }
  raise_alarms(event, rules_, inside);
  if (track.past.size() == kEventsRemembered) track.past.erase(track.past.begin() + 1);
  track.past.emplace_back(event, std::move(inside));
  events_.push_back(std::move(event));
}

}  // namespace stillwatch::events
