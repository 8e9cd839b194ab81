#include "stillwatch/track/follower.h"

#include <opencv2/core.hpp>

namespace stillwatch::track {
namespace {

/// Shares of a box: the most that changes in a still one, and the least foreground that shows something to be in it.
constexpr float kStillShare = 0.02F;
constexpr float kSupportShare = 0.12F;
/// The correlation under which a box no longer shows its object.
constexpr float kSameLook = 0.55F;
/// In sizes of the object a second: how fast it may go, and how far it may depart from a known speed.
constexpr float kTopSpeed = 6;
constexpr float kSwerveSpeed = 2.5F;
/// How much of a speed one step replaces.
constexpr float kSpeedGain = 0.5F;
/// In a crossing, the pixels in a box may be the other object's and would drag it along, so it goes more by its speed.
constexpr float kMostlyOverlapped = 0.4F;
constexpr float kCrossingSwerveSpeed = 1;
constexpr float kCrossingSpeedGain = 0.15F;
constexpr double kParkSeconds = 1.5;
/// How long a box may go on by its speed alone, as it must behind another object.
constexpr double kCoastSeconds = 1.5;

/// The boxes of the moving objects that overlap a track's.
std::vector<Box> movers_over(const Track& track, const Tracks& tracks) {
  std::vector<Box> boxes;
  for (const Track& other : tracks) {
    const bool counts = other.is_object() || (track.parked && other.history.detections == 0);
    if (&other != &track && other.is_moving() && counts && !intersection(other.box, track.box).empty()) {
      boxes.push_back(other.box);
    }
  }
  return boxes;
}

void note_seen(Track& track, bool seen, double time) {
  track.lost_at = seen ? std::nullopt : std::optional(track.lost_at.value_or(time));
}

void take_step(Track& track, const Box& to, const Motion& motion, float speed_gain = kSpeedGain) {
  const Point step = step_between(track.box, to);
  const Point speed{step.x / static_cast<float>(motion.seconds), step.y / static_cast<float>(motion.seconds)};
  const Point before = track.velocity.value_or(speed);
  // Raindrops and leaves look alike, so a chain of them can fit by chance; but not at a steady speed.
  const float swerve = length_of({speed.x - before.x, speed.y - before.y}) * motion.seconds;
  if (!track.is_object() && swerve > 0.5F * length_of(step) + 0.7F) track.evidence = {};
  track.velocity = {std::lerp(before.x, speed.x, speed_gain), std::lerp(before.y, speed.y, speed_gain)};
  track.evidence.travel = {track.evidence.travel.x + step.x, track.evidence.travel.y + step.y};
  track.evidence.path += length_of(step);
  track.evidence.steps += length_of(step) > 0.2F ? 1 : 0;
  track.history.doubt += 0.3F * length_of(step) / size_of(to);
  track.box = to;
  track.fitted_at = motion.time;
}

/// Where a moving track's pixels are now, if that is clear.
std::optional<Box> find_mover(const Track& track, const Box& expected, std::vector<Box>& others, const Motion& motion,
                              TemplateTracker& template_tracker, ThreadPool& pool) {
  if (share_set(motion.changed, hull(track.box, expected)) < kStillShare &&
      correlation(track.reference, motion.grey(), track.box) > 0.97F) {
    return track.box;
  }
  // Only those in front hide it, and on the ground that is those whose feet are lower.
  std::erase_if(others,
                [&](const Box& other) { return other.bottom() < track.box.bottom() - 0.1F * track.box.height; });
  const float seconds = std::max(static_cast<float>(motion.seconds), 0.15F);
  TemplateTracker::Request request{track.reference, expected,
                                   std::min((track.velocity ? kSwerveSpeed : kTopSpeed) * seconds, 1.5F),
                                   track.reference_foreground};
  // With no foreground to go by, its first step goes by what changed, and later ones by its whole box.
  if (track.in_background) request.own_pixels = track.velocity ? cv::Mat() : motion.changed;
  const Point back = step_between(track.box, track.reference.box);
  for (const Box& other : others) request.hidden.push_back(other.moved(back.x, back.y));
  return template_tracker.find(request, motion, pool);
}

void follow_mover(Track& track, std::vector<Box> others, const Motion& motion, TemplateTracker& template_tracker,
                  ThreadPool& pool) {
  const Point velocity = track.velocity.value_or(Point());
  const Box expected = track.box.moved(velocity.x * motion.seconds, velocity.y * motion.seconds);
  float overlap = 0;
  for (const Box& other : others) overlap = std::max(overlap, share_inside(track.box, other));
  std::optional<Box> found = find_mover(track, expected, others, motion, template_tracker, pool);
  if (found && track.velocity && overlap > kMostlyOverlapped &&
      length_of(step_between(expected, *found)) > kCrossingSwerveSpeed * size_of(expected) * motion.seconds)
    found.reset();
  if (found && track.lost_at && correlation(track.reference, motion.grey(), *found) < kSameLook) found.reset();

  const bool stands_out = share_set(motion.foreground, found.value_or(expected)) > kSupportShare;
  // An object that matches the ground may lose its foreground for a step. Once lost, only foreground brings it back.
  const bool goes_on = found && !track.lost_at && length_of(step_between(track.box, *found)) > 0.05F * size_of(*found);
  const bool fits = found && (stands_out || track.in_background || goes_on);
  if (fits) {
    take_step(track, *found, motion, overlap > kMostlyOverlapped / 2 ? kCrossingSpeedGain : kSpeedGain);
  } else {
    track.box = expected;
    if (!track.is_object()) track.evidence = {};
    track.history.doubt += 2 * motion.seconds;
  }
  const bool may_be_hidden = !track.lost_at && motion.time - track.fitted_at < kCoastSeconds &&
                             (stands_out || (track.in_background && !others.empty()));
  note_seen(track, fits || may_be_hidden, motion.time);
}

void follow_parked(Track& track, const std::vector<Box>& others, const Motion& motion,
                   TemplateTracker& template_tracker, ThreadPool& pool) {
  const bool stirred = motion.restarted || share_set(motion.changed, track.box) > kStillShare ||
                       share_set(motion.foreground, track.box) > kStillShare;
  if (!stirred && !track.disturbed) return;
  track.covered = false;
  track.disturbed = stirred;
  const float in_place = correlation(track.reference, motion.grey(), track.box);
  if (stirred && in_place < 0.98F) {
    const std::optional<Box> found =
        template_tracker.find({track.reference, track.box, 0.6F, {}, others}, motion, pool);
    if (found && correlation(track.reference, motion.grey(), *found) >
                     std::max(in_place + 0.02F, others.empty() ? kSameLook : 0.8F)) {
      take_step(track, *found, motion);
      track.lost_at.reset();
      return;
    }
  }
  track.covered = in_place < 0.9F &&
                  std::ranges::any_of(others, [&](const Box& other) { return share_inside(track.box, other) > 0.2F; });
  if (!others.empty()) return;
  if (in_place < 0.8F) track.history.doubt += motion.seconds;
  note_seen(track, in_place > kSameLook, motion.time);
  // The light changes over hours.
  if (in_place > 0.8F && !stirred) track.reference = {motion.grey(), track.box, motion.exposure};
}

/// Neighbours that stand still too do not count, or a row of overlapping cars would never park.
bool is_being_passed(const Track& track, const Tracks& tracks, double time) {
  return std::ranges::any_of(tracks, [&](const Track& other) {
    return other.is_object() && other.is_moving() && time - other.rested_at < kParkSeconds &&
           !intersection(other.box, track.box).empty();
  });
}

void park(Track& track, const Motion& motion, Background& background) {
  // A track that stops on nothing, or an unnamed one on a scrap of what it was, may have lost its object. Only the
  // detector's next word keeps it then.
  const bool is_scrap = size_of(track.box) < 0.6F * track.whole_size && !track.is_named();
  const bool is_on_nothing = share_set(motion.foreground, track.box) < 0.25F;
  if (track.evidence.confirmed) track.history.checked = false;
  if (track.evidence.confirmed && is_on_nothing) {
    track.history.doubt = 1;
    track.history.belief = std::min(track.history.belief, 1.2F * kBelieved);
  }
  if (is_scrap || is_on_nothing) track.evidence = {};
  const cv::Rect area = image::rect_of(track.box.grown(2, 2), motion.size());
  Background::Patch ground = background.absorb(area, motion.planes);
  if (!track.in_background) track.ground = std::move(ground);
  track.ground_corner = area.tl();
  track.parked = track.in_background = true;
  track.velocity.reset();
}

void leave_rest(Track& track, const Motion& motion, Background& background) {
  if (track.parked && !track.ground[0].empty()) {
    background.restore(std::exchange(track.ground, {}), track.ground_corner);
    track.in_background = false;
  }
  track.parked = track.covered = false;
  track.rest = track.box;
  track.rested_at = motion.time;
}

}  // namespace

void follow(Tracks& tracks, const Motion& motion, TemplateTracker& template_tracker, ThreadPool& pool) {
  std::vector<std::vector<Box>> overlaps;
  for (Track& track : tracks) {
    track.box = track.box.moved(motion.shake.x, motion.shake.y);
    track.rest = track.rest.moved(motion.shake.x, motion.shake.y);
    track.in_background = track.in_background || motion.restarted;
    if (motion.restarted) track.ground = {};
  }
  overlaps.reserve(tracks.size());
  for (const Track& track : tracks) overlaps.push_back(movers_over(track, tracks));
  for (size_t i = 0; i < tracks.size(); ++i) {
    if (tracks[i].parked) continue;
    if (!overlaps[i].empty()) tracks[i].history.doubt += 0.5F * motion.seconds;
    follow_mover(tracks[i], overlaps[i], motion, template_tracker, pool);
  }
  for (Track& track : tracks) {
    if (track.parked) follow_parked(track, movers_over(track, tracks), motion, template_tracker, pool);
  }
}

void settle(Tracks& tracks, const Motion& motion, Background& background) {
  for (Track& track : tracks) {
    if (track.lost_at) continue;
    const bool has_rested =
        !track.parked && motion.time - track.rested_at >= kParkSeconds && track.fitted_at == motion.time;
    if (length_of(step_between(track.rest, track.box)) > std::max(0.1F * size_of(track.box), 1.5F)) {
      leave_rest(track, motion, background);
    } else if (has_rested && (track.is_object() || track.history.detections > 0) &&
               !is_being_passed(track, tracks, motion.time)) {
      park(track, motion, background);
    }
    if (!track.parked && share_set(motion.foreground, track.box) > 0.5F) track.in_background = false;
    track.whole_size =
        std::max(size_of(track.box), track.whole_size * std::exp(-0.15F * static_cast<float>(motion.seconds)));
    if (track.fitted_at == motion.time) {
      track.reference = {motion.grey(), track.box, motion.exposure};
      track.reference_foreground = track.parked ? cv::Mat() : motion.foreground;
    }
  }
}

}  // namespace stillwatch::track
