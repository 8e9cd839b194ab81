#pragma once

#include <functional>

#include "stillwatch/locate/motion/motion_sensor.h"
#include "stillwatch/locate/selection.h"
#include "stillwatch/locate/tracking/score_bar.h"
#include "stillwatch/locate/tracking/track.h"

namespace stillwatch::locate {

/// One answer of the detector, in the working image.
struct Sightings {
  /// As tidy_sightings() leaves them.
  std::vector<Object> objects;
  /// How many pixels wide the detector saw a box; 0 if it was not shown it whole.
  std::function<float(const Box&)> pixels_shown;
  /// From the camera's own small detector, whose labels give way to the large one's.
  bool by_student = false;
  /// It is the look at the whole picture or follows soon after, which is when things that stand in the scenery are
  /// found.
  bool is_survey = false;
};

/// Sorts by score, and drops second boxes on one object and, unless the selection asks for them, COCO's classes of
/// furniture and belongings. One of those that does move is followed as a thing with no name.
std::vector<Object> tidy_sightings(std::vector<Object> objects, const Selection& selection);

/// Matches sightings to tracks, starts tracks for the rest, and counts a miss for each track that was shown and not
/// seen.
void apply_sightings(Tracks& tracks, const Sightings& sightings, ScoreBar& bar, const Motion& motion);

}  // namespace stillwatch::locate
