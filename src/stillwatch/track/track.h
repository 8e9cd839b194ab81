#pragma once

#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stillwatch/track/appearance.h"
#include "stillwatch/track/box_filter.h"
#include "stillwatch/track/motion/background.h"
#include "stillwatch/track/motion/template_tracker.h"

namespace stillwatch::track {

/// The side of the square with a box's area. Distances are measured in these, so that they hold at any resolution.
inline float size_of(const Box& box) { return std::sqrt(box.area()); }

inline float length_of(Point step) { return std::hypot(step.x, step.y); }
inline Point step_between(const Box& from, const Box& to) {
  return {to.centre().x - from.centre().x, to.centre().y - from.centre().y};
}

/// Whether a box may hold only a part of its object.
inline bool is_cut(const Box& box, Size frame) { return share_inside(box.grown(2, 2), Box::covering(frame)) < 0.999F; }

/// Detectors waver between car, bus and truck, and between one animal and another, but a rider is not the bicycle.
inline bool is_person(const std::string& label) { return label == "person"; }

/// Only lifecycle.cpp changes it. Moving and parked tracks are the ones that are reported.
enum class State {
  candidate,  ///< It has never been taken for an object.
  moving,
  parked,  ///< It is part of the background, and costs nothing until its pixels change.
  lost,    ///< It is hidden or in doubt, and keeps its id for a while.
  ended,
};

/// What tells travel from swaying and flicker: steps that add up.
struct MotionEvidence {
  Point travel;
  float path = 0;     ///< The sum of the steps' lengths.
  float seconds = 0;  ///< That those steps took.
  bool confirmed = false;
};

/// What the detector has said of a track.
struct DetectionHistory {
  int detections = 0;
  int misses = 0;  ///< In a row.
  float score = 0;
  float margin = 0;
  float mean_margin = 0;
  std::map<std::string, float> votes;
  /// When the large detector was last shown it, and whether it ever was while clear of the picture's edge.
  std::optional<double> taught_at;
  bool taught_whole = false;
  std::optional<double> asked_at;
  double seen_at = 0;
};

/// What the foreground shows of a track.
struct Outline {
  double seen_at = -1;
  float fill = 0;  ///< The share of its box that is foreground. It is kept while the track is parked.
  float edge = 0;  ///< See Blob.
  /// Where the detector's box lay in the outline, in fractions of that.
  std::optional<Box> detection_within;
  Box box;
};

/// Where a track has stayed.
struct Rest {
  Box box;
  double since = 0;
  /// The background has it in it, because it is parked or was there from the start, so no foreground vouches for it.
  bool in_background = false;
  /// Something has changed in its box since its pixels were last checked.
  bool disturbed = false;
  /// Something is passing in front of it.
  bool covered = false;
  /// It was parked here before a restart, which outweighs a detector that now wavers.
  bool remembered = false;
  /// What lies under it while it is parked, if that was ever seen.
  Background::Patch ground;
  cv::Point ground_corner;
};

/// One object, or something that may turn out to be one. Boxes are in the working image.
struct Track {
  Track(const Box& box, double time)
      : filter(box),
        origin(box),
        born_at(time),
        state_since(time),
        measured_at(time),
        stirred_at(time),
        rest{box, time} {}

  int id = 0;  ///< Given when it is first reported.
  State state = State::candidate;
  BoxFilter filter;
  Box origin;
  double born_at;
  double state_since;
  double measured_at;  ///< When its pixels were last found, and not just predicted.
  double stirred_at;   ///< When a candidate last looked unlike something that was put down.
  bool has_velocity = false;
  /// An object that has travelled has been beside it, and so may have put it down.
  bool has_owner = false;
  bool is_rider = false;
  float furthest = 0;  ///< From its origin, in sizes.
  /// The chance that it is an object and its box is right, by the detector's word. 0 if that has never seen it.
  float confidence = 0;

  Template reference;
  cv::Mat reference_foreground;
  Rest rest;
  Outline outline;
  MotionEvidence evidence;
  DetectionHistory history;
  /// Learned only while nothing overlaps it.
  std::optional<Appearance> appearance;

  Box box() const { return filter.box(); }
  bool is_reported() const { return state == State::moving || state == State::parked; }
  /// Whether the detector's word stands.
  bool is_named(const Parameters& parameters) const {
    return confidence >= (is_reported() ? parameters.keep_confidence : parameters.report_confidence);
  }
  /// The winner of the vote. There must have been one.
  const std::string& label() const {
    return std::ranges::max_element(history.votes, {}, [](const auto& vote) { return vote.second; })->first;
  }
};

using Tracks = std::vector<Track>;

}  // namespace stillwatch::track
