#include "stillwatch/events/track_events.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace stillwatch::events {
namespace {

/// Longer than the tracker keeps the id of an occluded object.
constexpr double kGoneSeconds = 3;
constexpr double kStoppedSeconds = 3;
constexpr float kSamePlace = 0.8F;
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
  }
  layout_ = std::move(layout);
  rules_ = std::move(rules);
  saved_.clear();
}

std::vector<Event> TrackEvents::update(const Located& located, double clock, const std::set<int>& stood_there) {
  time_ = time_of(located.time, clock);
  if (!origin_) origin_ = time_ - located.time;
  clock_ = clock;
  for (const Object& object : located.objects) {
    if (object.track) follow(object, located.size, stood_there.contains(*object.track));
  }
  for (auto entry = tracks_.begin(); entry != tracks_.end();) {
    const bool gone = !entry->second.awaited && time_ - entry->second.seen_at > kGoneSeconds;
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

double TrackEvents::time_of(double frame_time, double clock) const {
  return origin_ ? frame_time + *origin_ : time_ + std::max(clock - clock_, 0.0);
}

TrackEvents::Memory TrackEvents::memory() {
  std::erase_if(saved_, [&](const auto& entry) {
    const auto track = tracks_.find(entry.first);
    return track == tracks_.end() || iou(track->second.object.box, entry.second.second) < kSamePlace;
  });
  Memory memory{time_, clock_};
  for (const auto& [id, track] : tracks_) {
    if (!saved_.contains(id)) saved_[id] = {track.saved(), track.object.box};
    memory.tracks[id] = saved_[id].first;
  }
  return memory;
}

void TrackEvents::restore(const Memory& memory) {
  std::map<int, TrackState> tracks;
  for (const auto& [id, saved] : memory.tracks) tracks[id] = TrackState::restored(saved, camera_, layout_, memory.time);
  tracks_ = std::move(tracks);
  time_ = memory.time;
  clock_ = memory.clock;
  origin_.reset();
}

void TrackEvents::stop_waiting() {
  for (auto& [id, track] : tracks_) {
    if (std::exchange(track.awaited, false)) track.seen_at = time_ - 2 * kGoneSeconds;
  }
}

std::map<std::string, int> TrackEvents::occupancy() const {
  std::map<std::string, int> counts;
  for (const Zone& zone : layout_.zones) counts[zone.name] = 0;
  for (const auto& [id, track] : tracks_) {
    for (auto& [zone, count] : counts) count += track.zones.contains(zone) ? 1 : 0;
  }
  return counts;
}

void TrackEvents::follow(const Object& object, Size size, bool stood_there) {
  const auto [entry, is_new] = tracks_.try_emplace(*object.track);
  TrackState& track = entry->second;
  const Object before = std::exchange(track.object, object);
  if (!object.label) track.object.label = before.label;
  if (!object.detected_as && track.object.label == before.label) track.object.detected_as = before.detected_as;
  track.size = size;
  track.in_view.until = track.seen_at = time_;
  track.awaited = false;
  if (is_new) {
    track.in_view.since = track.resting_since = time_;
    track.resting_place = object.box.centre();
    track.silent = stood_there;
    emit(track, {.kind = Kind::appeared});
  } else if (track.object.label != before.label || track.object.detected_as != before.detected_as) {
    rename(track);
  }
  const FootPoint foot(object.box, size);
  follow_rest(track);
  if (track.silent && track.travelled) announce(track);
  follow_zones(track, foot);
  for (const Line& line : layout_.lines) {
    if (const std::optional<int> direction = track.lines[line.name].step(line, foot)) {
      emit(track, {.kind = Kind::crossed, .line = line.name, .direction = line.directions.at(*direction)});
    }
  }
  check_dwell(track, "", track.in_view);
}

void TrackEvents::announce(TrackState& track) {
  track.silent = false;
  track.in_view.since = time_;
  track.zones.clear();
  emit(track, {.kind = Kind::appeared});
}

// A moving object is reported before the detector has labelled it, so rules on labels are run again on its past events.
void TrackEvents::rename(TrackState& track) {
  if (track.silent) return;
  emit(track, {.kind = Kind::named});
  std::vector<std::string>& alarms = events_.back().alarms;
  for (auto& [event, inside] : track.past) {
    event.object = track.object;
    for (const Rule& rule : rules_) {
      if (std::ranges::contains(event.alarms, rule.name) || !rule.matches(event, inside)) continue;
      event.alarms.push_back(rule.name);
      if (!std::ranges::contains(alarms, rule.name)) alarms.push_back(rule.name);
    }
  }
}

void TrackEvents::follow_zones(TrackState& track, const FootPoint& foot) {
  // Each entry has its exit, also from a zone that is no longer there.
  for (auto stay = track.zones.begin(); stay != track.zones.end();) {
    const std::string zone = stay++->first;
    if (!std::ranges::contains(layout_.zones, zone, &Zone::name)) leave(track, zone);
  }
  for (const Zone& zone : layout_.zones) {
    const auto stay = track.zones.find(zone.name);
    if (stay == track.zones.end()) {
      if (!foot.is_in(zone.region)) continue;
      track.zones[zone.name] = {time_, time_};
      emit(track, {.kind = Kind::entered, .zone = zone.name});
    } else if (foot.is_clear_of(zone.region)) {
      leave(track, zone.name);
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
  if (track.silent) return;
  for (const Rule& rule : rules_) {
    if (rule.dwell <= 0 || rule.zones.empty() != zone.empty() || stay.alarmed.contains(rule.name)) continue;
    Event event = describe(track, {.kind = Kind::lingered, .zone = zone, .dwell = stay.until - stay.since});
    if (!rule.matches(event)) continue;
    stay.alarmed.insert(rule.name);
    saved_.erase(*track.object.track);
    event.alarms = {rule.name};
    events_.push_back(std::move(event));
  }
}

void TrackEvents::leave(TrackState& track, std::string zone) {
  const Stay stay = track.zones.extract(zone).mapped();
  emit(track, {.kind = Kind::exited, .zone = std::move(zone), .dwell = stay.until - stay.since});
}

void TrackEvents::end(TrackState& track) {
  while (!track.zones.empty()) leave(track, track.zones.begin()->first);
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
  saved_.erase(*track.object.track);
  if (track.silent) return;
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
