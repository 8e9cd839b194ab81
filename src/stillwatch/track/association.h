#pragma once

#include <functional>

#include "stillwatch/core/object.h"
#include "stillwatch/track/motion/motion_sensor.h"
#include "stillwatch/track/track.h"

// Data association of a detector's boxes with tracks, in stages as in ByteTrack (Zhang et al., 2022).
namespace stillwatch::track {

struct Detection {
  Box box;
  std::string label;
  float score = 0;
  /// The score's log-odds over those of the detector's usual threshold, which puts all detectors on one scale.
  float margin = 0;
};

/// One answer of a detector, in the working image.
struct Detections {
  std::vector<Detection> objects;
  /// Bags and cases that are not asked for. They name what has been put down, and start no track.
  std::vector<Detection> luggage;
  /// Whether the detector was shown a track well enough that not seeing it counts against it.
  std::function<bool(const Track&)> was_shown;
  /// From the camera's own small detector, whose labels give way to the large one's.
  bool by_student = false;
};

/// Matches the strong detections to tracks, then the weak ones to the tracks that are left, and counts a miss for each
/// track that was shown and not seen. The other detections start candidates, where `may_arrive` says so of their box.
void associate(Tracks& tracks, const Detections& detections, const Motion& motion,
               const std::function<bool(const Box&)>& may_arrive, const Parameters& parameters);

}  // namespace stillwatch::track
