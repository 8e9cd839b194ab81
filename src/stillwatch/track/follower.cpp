#include "stillwatch/track/follower.h"

#include <opencv2/core.hpp>
#include <ranges>

namespace stillwatch::track {
namespace {

/// The correlation above which pixels have not changed.
constexpr float kUnchanged = 0.97F;

/// The boxes of the moving objects that overlap a track's.
std::vector<Box> movers_over(const Track& track, const Tracks& tracks) {
  std::vector<Box> boxes;
  const Box box = track.box();
  for (const Track& other : tracks) {
    // What passes a parked object need not be an object yet.
    const bool counts =
        other.state == State::moving || (track.state == State::parked && other.state == State::candidate);
    if (&other != &track && counts && !intersection(other.box(), box).empty()) boxes.push_back(other.box());
  }
  return boxes;
}

/// Moves one side of a box towards the edge of the picture, as far as the foreground goes on. `way` is a unit step.
Box extended(const Box& box, Point way, const Motion& motion) {
  Box strip{way.x > 0 ? box.right() - 1 : box.left, way.y > 0 ? box.bottom() - 1 : box.top, way.x != 0 ? 1 : box.width,
            way.y != 0 ? 1 : box.height};
  Box best = box;
  // The surplus of foreground since the best end so far, which carries it over a gap such as a windscreen.
  float surplus = 0;
  while (!intersection(strip = strip.moved(way.x, way.y), Box::covering(motion.size())).empty()) {
    surplus += share_set(motion.foreground, strip) - 0.5F;
    if (surplus <= 0) continue;
    best = hull(box, strip);
    surplus = 0;
  }
  return best;
}

/// A box holds what is in view. So it is cut at the edge of the picture, and grows there while its object comes in.
void fit_to_picture(Track& track, const Box& before, const Motion& motion) {
  const Box picture = Box::covering(motion.size());
  Box box = intersection(track.box(), picture);
  if (box.empty()) return;
  if (before.left < 2) box = extended(box, {-1, 0}, motion);
  if (before.top < 2) box = extended(box, {0, -1}, motion);
  if (before.right() > picture.width - 2) box = extended(box, {1, 0}, motion);
  if (before.bottom() > picture.height - 2) box = extended(box, {0, 1}, motion);
  track.filter.place(intersection(box, picture));
}

}  // namespace

void take_step(Track& track, const Box& to, float noise, const Motion& motion, const Parameters& parameters) {
  const auto seconds = static_cast<float>(motion.seconds);
  const Box from = track.box();
  const Point step = step_between(from, to);
  // Raindrops and leaves look alike, so a chain of them can fit by chance; but not at a steady speed.
  const float swerve = length_of(step_between(track.filter.expected(seconds), to));
  MotionEvidence& evidence = track.evidence;
  if (!evidence.confirmed && track.has_velocity && swerve > 0.5F * length_of(step) + 0.7F) evidence = {};
  evidence.travel = {evidence.travel.x + step.x, evidence.travel.y + step.y};
  evidence.path += length_of(step);
  if (length_of(step) > 0.2F) evidence.seconds += seconds;
  track.filter.step(from, to, seconds, noise, parameters);
  track.has_velocity = true;
  track.measured_at = motion.time;
}

std::optional<Box> Follower::search(const Track& track, const std::vector<Box>& others, const Motion& motion) {
  const Box box = track.box();
  const Box expected = track.filter.expected(static_cast<float>(motion.seconds));
  if (share_set(motion.changed, hull(box, expected)) < parameters_.least_change &&
      correlation(track.reference, motion.grey(), box) > kUnchanged) {
    return box;
  }
  const float speed = track.has_velocity ? parameters_.swerve_speed : parameters_.top_speed;
  TemplateTracker::Request request{track.reference, expected,
                                   std::min(speed * std::max(static_cast<float>(motion.seconds), 0.15F), 1.5F),
                                   track.reference_foreground};
  // With no foreground to go by, its first step goes by what changed, and later ones by its whole box.
  if (track.rest.in_background) request.own_pixels = track.has_velocity ? cv::Mat() : motion.changed;
  const Point back = step_between(box, track.reference.box);
  for (const Box& other : others) request.hidden.push_back(other.moved(back.x, back.y));
  return template_tracker_.find(request, motion, pool_);
}

void Follower::follow_mover(Track& track, std::vector<Box> others, const Motion& motion) {
  const Box box = track.box();
  float covered = 0;
  for (const Box& other : others) covered = std::max(covered, share_inside(box, other));
  // Only those in front hide it, and on the ground that is those whose feet are lower.
  std::erase_if(others, [&](const Box& other) { return other.bottom() < box.bottom() - 0.1F * box.height; });
  std::optional<Box> found = search(track, others, motion);

  const bool was_measured = track.measured_at >= motion.time - 1.5 * motion.seconds;
  if (found && !was_measured && correlation(track.reference, motion.grey(), *found) < parameters_.same_look)
    found.reset();
  // An object that matches the ground may lose its foreground for a step, but what stands on no foreground is scenery.
  const bool goes_on = found && was_measured && length_of(step_between(box, *found)) > 0.05F * size_of(box);
  if (found && (goes_on || track.rest.in_background || share_set(motion.foreground, *found) > parameters_.least_fill)) {
    const float noise =
        parameters_.step_noise + (track.has_velocity ? covered * covered * parameters_.occluded_noise : 0);
    take_step(track, *found, noise, motion, parameters_);
  } else {
    track.filter.coast(static_cast<float>(motion.seconds), parameters_);
    if (!track.evidence.confirmed) track.evidence = {};
  }
  fit_to_picture(track, box, motion);
}

void Follower::follow_parked(Track& track, const std::vector<Box>& others, const Motion& motion) {
  const Box box = track.box();
  Rest& rest = track.rest;
  const bool stirred = motion.restarted || share_set(motion.changed, box) > parameters_.least_change ||
                       share_set(motion.foreground, box) > parameters_.least_change;
  const double measured_before = std::exchange(track.measured_at, motion.time);
  if (!stirred && !rest.disturbed) return;
  rest.covered = false;
  rest.disturbed = stirred;
  const float in_place = correlation(track.reference, motion.grey(), box);
  if (stirred && in_place < kUnchanged) {
    const std::optional<Box> found = template_tracker_.find({track.reference, box, 0.6F, {}, others}, motion, pool_);
    if (found && correlation(track.reference, motion.grey(), *found) >
                     std::max(in_place + 0.02F, others.empty() ? parameters_.same_look : 0.8F)) {
      take_step(track, *found, parameters_.step_noise, motion, parameters_);
      return;
    }
  }
  rest.covered =
      in_place < 0.9F && std::ranges::any_of(others, [&](const Box& other) { return share_inside(box, other) > 0.2F; });
  if (in_place < parameters_.same_look && !rest.covered) {
    track.measured_at = measured_before;
    rest.disturbed = true;
  } else if (in_place > 0.8F && !stirred) {
    track.reference = {motion.grey(), box, motion.exposure};  // The light changes over hours.
  }
}

void Follower::follow(Tracks& tracks, const Motion& motion) {
  for (Track& track : tracks) {
    track.filter.place(track.box().moved(motion.shake.x, motion.shake.y));
    track.rest.box = track.rest.box.moved(motion.shake.x, motion.shake.y);
    if (!motion.restarted) continue;
    track.rest.in_background = true;
    track.rest.ground = {};
  }
  // The movers' overlaps are those of the last look, where their templates were taken.
  std::vector<std::vector<Box>> overlaps;
  overlaps.reserve(tracks.size());
  for (const Track& track : tracks)
    overlaps.push_back(track.state == State::parked ? std::vector<Box>() : movers_over(track, tracks));
  for (auto&& [track, others] : std::views::zip(tracks, overlaps)) {
    if (track.state != State::parked) follow_mover(track, std::move(others), motion);
  }
  for (Track& track : tracks) {
    if (track.state == State::parked) follow_parked(track, movers_over(track, tracks), motion);
  }
}

}  // namespace stillwatch::track
