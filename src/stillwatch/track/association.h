#pragma once

#include <functional>

#include "stillwatch/track/adaptive_threshold.h"
#include "stillwatch/track/motion/motion_sensor.h"
#include "stillwatch/track/track.h"

namespace stillwatch::track {

/// One answer of the detector, in the working image.
struct Detections {
  /// As filter_detections() leaves them.
  std::vector<Object> objects;
  /// How many pixels wide the detector saw a box; 0 if it was not shown it whole.
  std::function<float(const Box&)> pixels_shown;
  /// From the camera's own small detector, whose labels give way to the large one's.
  bool by_student = false;
  /// It is the look at the whole picture or follows soon after, which is when things that stand in the scenery are
  /// found.
  bool is_survey = false;
};

/// Sorts by score, and drops second boxes on one object and, unless `all_classes` or `classes` asks for them, COCO's
/// classes of furniture and belongings. One of those that does move is followed as a thing with no name.
std::vector<Object> filter_detections(std::vector<Object> objects, bool all_classes,
                                      const std::vector<std::string>& classes);

/// Matches sightings to tracks, starts tracks for the rest, and counts a miss for each track that was shown and not
/// seen.
void associate(Tracks& tracks, const Detections& detections, AdaptiveThreshold& threshold, const Motion& motion);

}  // namespace stillwatch::track
