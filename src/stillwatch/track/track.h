#pragma once

#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stillwatch/track/appearance.h"
#include "stillwatch/track/motion/background.h"
#include "stillwatch/track/motion/template_tracker.h"

namespace stillwatch::track {

/// The side of the square with a box's area. Distances are measured in these, so that they hold at any resolution.
inline float size_of(const Box& box) { return std::sqrt(box.area()); }

inline float length_of(Point step) { return std::hypot(step.x, step.y); }
inline Point step_between(const Box& from, const Box& to) {
  return {to.centre().x - from.centre().x, to.centre().y - from.centre().y};
}
inline Box blended(const Box& from, const Box& to, float share) {
  return {std::lerp(from.left, to.left, share), std::lerp(from.top, to.top, share),
          std::lerp(from.width, to.width, share), std::lerp(from.height, to.height, share)};
}

/// How far a track must travel, as a share of the frame's size, to be an object although the detector misses it.
inline constexpr float kTravelAgainstDetector = 0.03F;

/// A track's net displacement and path length, which tell travel from swaying and flicker.
struct MotionEvidence {
  Point travel;
  float path = 0;      ///< The sum of the steps' lengths.
  float furthest = 0;  ///< The longest that `travel` has been.
  int steps = 0;
  bool confirmed = false;
};

/// The belief, or the strength of a detection, that makes a track an object without other evidence.
inline constexpr float kBelieved = 0.5F;

/// What the detector has said of a track.
struct DetectionHistory {
  /// From 0 to 1: a running mean of its detections' strengths, with misses as 0.
  float belief = 0;
  float score = 0;
  std::map<std::string, float> votes;
  bool guessed = false;  ///< The votes are a student's.
  bool checked = false;  ///< The large detector has been shown it, and again since it parked.
  int detections = 0;
  int misses = 0;  ///< In a row.
  int times_asked = 0;
  double asked_at = 0;
  double seen_at = 0;
  /// Grows with whatever may have made the box wrong since the detector last saw it. At 1 it is worth a call.
  float doubt = 0;
};

/// One object, or something that may turn out to be one. Boxes are in the working image.
struct Track {
  int id = 0;  ///< Given when it is first reported.
  Box box;
  std::optional<Point> velocity;  ///< Pixels a second.
  Template reference;
  cv::Mat reference_foreground;

  double born_at = 0;
  double fitted_at = 0;    ///< When its box was last measured, and not just predicted.
  float fill = 0;          ///< The share of its box that is foreground.
  double outlined_at = 0;  ///< When it last had foreground that no named object explains.
  std::optional<double> lost_at;
  /// Seconds for which it has moved as one with an older track.
  double together = 0;
  bool ended = false;

  /// Where it has stayed since `rested_at`.
  Box rest;
  double rested_at = 0;
  bool parked = false;
  /// It is part of the background model, because it is parked or was there from the start, so it has no foreground.
  bool in_background = false;
  /// Something has changed in its box since its pixels were last checked.
  bool disturbed = false;
  /// It is parked, and a passing object occludes it.
  bool covered = false;
  /// What lies under it while it is parked, if that was ever seen.
  Background::Patch ground;
  cv::Point ground_corner;

  /// Learned only while nothing overlaps it.
  std::optional<Appearance> appearance;
  /// When it last overlapped each of these ids.
  std::map<int, double> met;
  /// Its size before any occlusion.
  float whole_size = 0;

  MotionEvidence evidence;
  DetectionHistory history;

  /// Whether the detections make it an object. Less belief is needed where travel or solid foreground backs them.
  bool is_named() const {
    const bool is_backed = !parked && (evidence.confirmed || fill > 0.6F);
    const bool stands = history.misses == 0 || (parked && history.detections > history.misses);
    return stands && history.belief >= (is_backed ? kBelieved / 2 : kBelieved);
  }
  /// A label outlasts a miss or two, as long as the object is still tracked.
  bool has_label() const { return history.belief >= 0.3F * kBelieved; }
  bool is_object() const { return evidence.confirmed || is_named(); }
  bool is_reported() const { return id != 0 && is_object() && !lost_at; }
  bool is_moving() const { return !parked && !lost_at; }
};

using Tracks = std::vector<Track>;

inline Track start_track(const Box& box, double time) {
  return {.box = box, .born_at = time, .fitted_at = time, .outlined_at = time, .rest = box, .rested_at = time};
}

}  // namespace stillwatch::track
