#pragma once

#include <functional>

#include "stillwatch/track/adaptive_threshold.h"
#include "stillwatch/track/motion/motion_sensor.h"
#include "stillwatch/track/track.h"

namespace stillwatch::track {

/// The result of one detector call, in the working image.
struct Detections {
  /// As filter_detections() leaves them.
  std::vector<Object> objects;
  /// The size in pixels at which the detector saw a box; 0 if it was not shown it whole.
  std::function<float(const Box&)> pixels_shown;
  /// From the camera's own small detector, whose labels give way to the large one's.
  bool by_student = false;
  /// The call is a survey (of the whole picture) or follows soon after one, which is when stationary objects are found.
  bool is_survey = false;
};

/// Sorts by score, and drops duplicate boxes and, unless `all_classes` or `classes` asks for them, COCO's classes of
/// furniture and belongings. One of those that does move is tracked without a label.
std::vector<Object> filter_detections(std::vector<Object> objects, bool all_classes,
                                      const std::vector<std::string>& classes);

/// Data association: matches detections to tracks, starts tracks for the rest, and counts a miss for each track that
/// the detector was shown and did not detect.
void associate(Tracks& tracks, const Detections& detections, AdaptiveThreshold& threshold, const Motion& motion);

}  // namespace stillwatch::track
