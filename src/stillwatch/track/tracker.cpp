#include "stillwatch/track/tracker.h"

#include <algorithm>

#include "stillwatch/track/follower.h"
#include "stillwatch/track/identity.h"
#include "stillwatch/track/movers.h"

namespace stillwatch::track {
namespace {

/// How long a lost object keeps its id, for when it comes out from behind something.
constexpr float kLostSeconds = 2.5F;
/// A box can stay behind on the scenery while its object walks on under a new id. That comes out within this time.
constexpr double kHeirSeconds = 2;
/// How long a candidate has to start travelling.
constexpr double kCandidateSeconds = 3;
/// The share of its box that must be in the picture.
constexpr float kLeastInView = 0.15F;
/// The share of its box that an object's foreground fills. A bush's fills less.
constexpr float kLeastFill = 0.3F;

/// Confirms a track that has travelled far enough, and resets the evidence of one that came back, as a branch does.
void judge_evidence(Track& track, const Motion& motion, const ClutterMap& clutter) {
  MotionEvidence& evidence = track.evidence;
  const bool has_body = track.is_named() || (track.outlined_at == motion.time && track.fill > kLeastFill);
  if (!track.lost_at && has_body && evidence_progress(track, clutter, motion.size()) >= 1) evidence.confirmed = true;
  const float travel = length_of(evidence.travel);
  evidence.furthest = std::max(evidence.furthest, travel);
  const bool got_away =
      evidence.confirmed && (track.is_named() || track.parked || evidence.furthest > 1.5F * size_of(track.box));
  if (!got_away && travel < 0.6F * evidence.path) evidence = {};
}

/// What clings to a named object is its shadow, its reflection or its bag.
bool clings(const Track& track, const Tracks& tracks) {
  return std::ranges::any_of(tracks, [&](const Track& other) {
    const float near = 0.3F * size_of(other.box);
    return other.is_named() && other.is_moving() && track.box.area() < 0.7F * other.box.area() &&
           !intersection(other.box.grown(near, near), track.box).empty();
  });
}

Object object_of(const Track& track, const Box& box) {
  if (!track.has_label()) {
    const float straightness = length_of(track.evidence.travel) / std::max(track.evidence.path, 1e-3F);
    return {box, Source::motion, std::nullopt, std::clamp(0.5F + 0.4F * straightness, 0.0F, 1.0F), track.id};
  }
  const auto vote = std::ranges::max_element(track.history.votes, {}, [](const auto& entry) { return entry.second; });
  return {box, Source::network, vote->first, track.history.score, track.id};
}

}  // namespace

Tracker::Tracker(Size picture, int last_id, ThreadPool& pool, StageTimes& times)
    : picture_(picture), last_id_(last_id), pool_(pool), times_(times), sensor_(picture), clutter_(working_size()) {}

void Tracker::advance(const image::Frame& frame, const std::vector<Region>& masks) {
  const auto is_unsettled = [](const Track& track) { return !track.parked || track.disturbed || track.lost_at; };
  std::optional<Motion> motion;
  {
    const auto timing = times_.measure("change");
    motion = sensor_.look(frame, std::ranges::any_of(tracks_, is_unsettled));
  }
  changed_ = motion.has_value();
  answered_ = false;
  motion_.time = frame.time;
  motion_.restarted = false;
  if (!motion) return;

  const auto timing = times_.measure("follow");
  motion_ = std::move(*motion);
  follow(tracks_, motion_, template_tracker_, pool_);
  outline_movers(tracks_, motion_, sensor_.background().grey());
  clutter_.fade(motion_.seconds);
  for (Track& track : tracks_) judge(track, masks);
  std::erase_if(tracks_, std::mem_fn(&Track::ended));
}

void Tracker::judge(Track& track, const std::vector<Region>& masks) {
  track.fill = share_set(motion_.foreground, track.box);
  judge_evidence(track, motion_, clutter_);
  const double now = motion_.time;
  const bool outlined = track.outlined_at == now;
  if (!outlined && track.evidence.confirmed && !track.is_named() && !track.parked)
    track.lost_at = track.lost_at.value_or(now);

  const bool is_hidden = track.parked && track.disturbed && track.history.misses == 0;
  if (track.lost_at && now - *track.lost_at > kLostSeconds && !is_hidden) track.ended = true;
  if (share_inside(track.box, Box::covering(working_size())) < kLeastInView) track.ended = true;
  if (track.is_object()) return;
  if (any_contains(masks, track.box.centre(), working_size())) {
    track.ended = true;
  } else if (track.history.detections > 0) {
    if (track.id == 0 && track.lost_at) track.ended = true;
    if (track.history.misses >= 2) track.lost_at = track.lost_at.value_or(now);
    if (track.history.misses >= 2 && (track.id == 0 || track.parked)) track.ended = true;
  } else if (!outlined || now - track.born_at > kCandidateSeconds) {
    clutter_.add_false_start(track.box);
    track.ended = true;
  }
}

void Tracker::apply(const Detections& detections, AdaptiveThreshold& threshold) {
  associate(tracks_, detections, threshold, motion_);
  std::erase_if(tracks_, std::mem_fn(&Track::ended));
  answered_ = true;
}

void Tracker::learn_background() {
  std::vector<cv::Rect> occupied;
  for (const Track& track : tracks_) {
    const bool promising = track.is_object() || evidence_progress(track, clutter_, working_size()) > 0.3F;
    if (track.is_moving() && promising) occupied.push_back(image::rect_of(track.box.grown(2, 2), working_size()));
  }
  sensor_.learn(motion_, occupied);
}

void Tracker::give_ids() {
  for (Track& track : tracks_) {
    const bool is_settled = track.id != 0 && motion_.time - track.born_at >= kHeirSeconds;
    if (is_settled || !track.is_object() || track.lost_at || (!track.is_named() && clings(track, tracks_))) continue;
    if (const int id = inherit_id(track, tracks_, motion_); id != 0) track.id = id;
    if (track.id == 0) track.id = ++last_id_;
  }
}

std::vector<Object> Tracker::finish() {
  if (changed_ || answered_) {
    const auto timing = times_.measure("background");
    settle(tracks_, motion_, sensor_.background());
    if (changed_) learn_background();
    give_ids();
    check_identities(tracks_, motion_);
  }
  std::vector<Object> objects;
  for (const Track& track : tracks_) {
    if (track.is_reported()) objects.push_back(object_of(track, track.box.rescaled(working_size(), picture_)));
  }
  return objects;
}

}  // namespace stillwatch::track
