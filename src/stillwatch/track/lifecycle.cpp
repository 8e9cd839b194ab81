#include "stillwatch/track/lifecycle.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>

#include "stillwatch/track/confidence.h"
#include "stillwatch/track/outlines.h"

namespace stillwatch::track {
namespace {

constexpr std::array kStateNames = {"candidate", "moving", "parked", "lost", "ended"};

/// Whether an unnamed track is at the side of a named object: its shadow, its reflection or its bag.
bool clings(const Track& track, const Tracks& tracks, const Parameters& parameters) {
  const Box box = track.box();
  return std::ranges::any_of(tracks, [&](const Track& other) {
    if (!other.is_reported() || !other.is_named(parameters) ||
        (other.state == State::parked && !is_person(other.label())))
      return false;
    const Box named = other.box();
    const float near = 2 * parameters.halo * size_of(named);
    const bool is_apart =
        !is_person(other.label()) && box.area() < parameters.much_smaller * parameters.much_smaller * named.area();
    return !is_apart && box.area() < 0.7F * named.area() && !intersection(named.grown(near, near), box).empty();
  });
}

/// Whether a person is carried by a vehicle: on its saddle or behind its glass, and at its speed. One who was
/// carried still is while it waits.
bool rides(const Track& person, const Tracks& tracks, const Parameters& parameters) {
  if (person.history.votes.empty() || !is_person(person.label())) return false;
  const Box box = person.box();
  return std::ranges::any_of(tracks, [&](const Track& other) {
    const bool has_come =
        person.is_rider || other.evidence.confirmed || (other.state != State::parked && !other.rest.in_background);
    if (!other.is_named(parameters) || !has_come || other.state == State::lost) return false;
    const std::string& label = other.label();
    const Box vehicle = other.box();
    const bool astride = (label == "bicycle" || label == "motorcycle") &&
                         vehicle.contains({box.centre().x, box.bottom() - 0.15F * box.height});
    const bool inside = (label == "car" || label == "truck" || label == "bus") && share_inside(box, vehicle) > 0.9F &&
                        box.bottom() < vehicle.bottom() - 0.2F * vehicle.height;
    const Point a = other.filter.velocity();
    const Point b = person.filter.velocity();
    const bool keeps_pace =
        person.has_velocity ? length_of({a.x - b.x, a.y - b.y}) < 0.5F * length_of(a) : other.state != State::parked;
    return (astride || inside) && (person.is_rider || keeps_pace);
  });
}

/// Neighbours that stand still too do not count, or a row of overlapping cars would never park.
bool is_being_passed(const Track& track, const Tracks& tracks, double rested_before) {
  return std::ranges::any_of(tracks, [&](const Track& other) {
    return other.state == State::moving && other.rest.since > rested_before && iou(other.box(), track.box()) > 0.1F;
  });
}

}  // namespace

Track parked_since_before(const Box& box, double time, const Parameters& parameters) {
  Track track(box, time);
  track.state = State::parked;
  track.born_at -= parameters.lost_seconds;
  track.rest.in_background = track.rest.remembered = true;
  return track;
}

void Lifecycle::change(Track& track, State next, std::string_view reason) const {
  const Point place = track.box().centre();
  spdlog::debug("{:.2f} s: track {} at {:.0f},{:.0f}: {} to {}: {}", motion_.time, track.id, place.x, place.y,
                kStateNames.at(std::to_underlying(track.state)), kStateNames.at(std::to_underlying(next)), reason);
  track.state = next;
  track.state_since = motion_.time;
}

void Lifecycle::weigh_travel(Track& track) const {
  MotionEvidence& evidence = track.evidence;
  const Box box = track.box();
  const bool has_body = track.is_named(parameters_) ||
                        (track.outline.seen_at == motion_.time && track.outline.fill > parameters_.body_fill);
  if (has_body && travel_progress(track, clutter_, motion_.size(), parameters_) >= 1) evidence.confirmed = true;
  track.furthest = std::max(track.furthest, length_of(step_between(track.origin, box)) / size_of(box));
  // A branch comes back.
  const bool got_away =
      evidence.confirmed && (track.is_named(parameters_) || track.state == State::parked || track.furthest > 1.5F);
  if (!got_away && length_of(evidence.travel) < 0.6F * evidence.path) evidence = {};
}

std::string_view Lifecycle::grounds_of(const Track& track, const Tracks& tracks) const {
  if (track.is_rider) return "";
  if (track.is_named(parameters_)) {
    const bool hidden = seconds_since(track.measured_at) > parameters_.coast_seconds;
    return hidden ? "" : "the detector has named it";
  }
  if (track.outline.seen_at != motion_.time || (track.state != State::moving && clings(track, tracks, parameters_)))
    return "";
  return track.evidence.confirmed ? "it travels" : "";
}

bool Lifecycle::has_left_rest(const Track& track) const {
  const Box box = track.box();
  return length_of(step_between(track.rest.box, box)) > std::max(parameters_.rest_radius * size_of(box), 1.5F);
}

bool Lifecycle::may_be_left(const Track& track) const {
  const Box box = track.box();
  return track.state == State::candidate && track.has_owner && !track.is_rider && track.furthest < 1 &&
         seconds_since(track.outline.seen_at) < parameters_.left_seconds &&
         track.outline.edge > parameters_.left_edge && track.outline.fill > parameters_.body_fill &&
         clutter_.at(box) < parameters_.most_clutter &&
         size_of(box) > parameters_.left_size * size_of(Box::covering(motion_.size())) &&
         share_set(motion_.changed, box) < parameters_.least_fill;
}

std::optional<Box> Lifecycle::ground_held_by(const Track& track) const {
  const Box box = track.box();
  if (track.is_reported() && track.evidence.confirmed && track.is_named(parameters_) && is_person(track.label()) &&
      track.rest.since < motion_.time)
    return box.grown(size_of(box),
                     0.2F * size_of(box));  // Within the reach of someone who lingers, things are put down.
  const bool promising =
      track.state == State::candidate && travel_progress(track, clutter_, motion_.size(), parameters_) > 0.3F;
  // Learning what may be about to leap away would leave a ghost of it.
  const bool may_leap = track.born_at == motion_.time && track.outline.fill > 0.5F && clutter_.at(box) < 1 &&
                        can_leap(box, motion_.size(), parameters_);
  if (track.state == State::moving || promising || may_leap || may_be_left(track)) return box.grown(2, 2);
  return std::nullopt;
}

void Lifecycle::park(Track& track, std::string_view reason) {
  const cv::Rect area = image::rect_of(track.box().grown(2, 2), motion_.size());
  Background::Patch ground = background_.absorb(area, motion_.planes);
  if (!track.rest.in_background) track.rest.ground = std::move(ground);
  track.rest.ground_corner = area.tl();
  track.rest.in_background = true;
  track.filter.stop();
  track.has_velocity = false;
  change(track, State::parked, reason);
}

void Lifecycle::unpark(Track& track, State next, std::string_view reason) {
  Rest& rest = track.rest;
  if (!rest.ground[0].empty()) {
    background_.restore(std::exchange(rest.ground, {}), rest.ground_corner);
    rest.in_background = false;
  }
  rest.covered = rest.disturbed = rest.remembered = false;
  change(track, next, reason);
}

void Lifecycle::update_candidate(Track& track, const Tracks& tracks) {
  if (track.is_rider && track.history.misses < 2) return;
  if (const std::string_view grounds = grounds_of(track, tracks); !grounds.empty())
    return change(track, State::moving, grounds);
  track.has_owner = track.has_owner || std::ranges::any_of(tracks, [&](const Track& other) {
                      const float reach = size_of(other.box());
                      return other.is_reported() && other.evidence.confirmed &&
                             !intersection(other.box().grown(reach, reach), track.box()).empty();
                    });
  if (may_be_left(track)) {
    if (seconds_since(track.stirred_at) >= parameters_.left_seconds && !clings(track, tracks, parameters_))
      park(track, "it has been put down");
    return;
  }
  track.stirred_at = motion_.time;
  const bool detected = track.history.detections > 0;
  const bool faded = detected
                         ? track.history.misses >= 2 || seconds_since(track.measured_at) > parameters_.coast_seconds / 2
                         : track.outline.seen_at != motion_.time;
  if (!faded && seconds_since(std::max(track.born_at, track.history.seen_at)) <= parameters_.candidate_seconds) return;
  if (!detected && !clings(track, tracks, parameters_)) clutter_.add_false_start(track.box());
  change(track, State::ended, faded ? "nothing shows it any more" : "it has not travelled");
}

void Lifecycle::update_moving(Track& track, const Tracks& tracks) {
  if (track.is_rider) return change(track, State::lost, "a vehicle carries it");
  if (grounds_of(track, tracks).empty())
    return change(track, State::lost, "neither the detector nor the foreground shows it");
  const double rested_before = motion_.time - parameters_.park_seconds;
  if (track.rest.since > rested_before || track.measured_at != motion_.time ||
      is_being_passed(track, tracks, rested_before))
    return;
  // Someone who walks towards the camera stays in one place too.
  if (share_set(motion_.changed, track.box()) < parameters_.least_fill / 2) park(track, "it has stood still");
}

void Lifecycle::update_parked(Track& track) {
  if (has_left_rest(track)) return unpark(track, State::moving, "it has moved");
  if (track.measured_at != motion_.time) return unpark(track, State::lost, "its pixels are gone");
  // Only what stood out from the ground when it parked can do without the detector's word.
  const bool stood_out =
      !track.rest.ground[0].empty() && track.outline.fill > parameters_.body_fill && track.outline.edge > 1;
  if (track.history.misses >= 2) track.rest.remembered = false;
  if (!stood_out && !track.rest.remembered && track.history.detections > 0 && !track.is_named(parameters_))
    unpark(track, State::lost, "the detector no longer sees it");
}

void Lifecycle::update_lost(Track& track, const Tracks& tracks) {
  if (const std::string_view grounds = grounds_of(track, tracks); !grounds.empty())
    return change(track, State::moving, grounds);
  if (seconds_since(std::max(track.state_since, track.history.seen_at)) > parameters_.lost_seconds)
    change(track, State::ended, "it has not come back");
}

void Lifecycle::update(Tracks& tracks, const std::vector<Region>& masks) {
  const Box picture = Box::covering(motion_.size());
  for (Track& track : tracks) {
    weigh_travel(track);
    track.is_rider = rides(track, tracks, parameters_);
    const Box box = track.box();
    const Box in_view = intersection(box, picture);
    const Box ahead = track.filter.expected(static_cast<float>(motion_.seconds));
    const bool goes_out = track.measured_at != motion_.time && share_inside(ahead, picture) < 0.5F;
    if (std::min(in_view.width, in_view.height) < 1 || goes_out) {
      change(track, State::ended, "it has left the picture");
    } else if (track.state == State::candidate && any_contains(masks, box.centre(), motion_.size())) {
      change(track, State::ended, "it is masked");
    } else if (track.state == State::candidate) {
      update_candidate(track, tracks);
    } else if (track.state == State::moving) {
      update_moving(track, tracks);
    } else if (track.state == State::parked) {
      update_parked(track);
    } else {
      update_lost(track, tracks);
    }
    if (has_left_rest(track)) {
      track.rest.box = box;
      track.rest.since = motion_.time;
    }
    if (track.state != State::parked && track.outline.fill > 0.5F) track.rest.in_background = false;
  }
  std::erase_if(tracks, [](const Track& track) { return track.state == State::ended; });
}

}  // namespace stillwatch::track
