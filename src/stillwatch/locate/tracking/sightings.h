#pragma once

#include <functional>

#include "stillwatch/locate/detector.h"
#include "stillwatch/locate/motion/motion_sensor.h"
#include "stillwatch/locate/selection.h"
#include "stillwatch/locate/tracking/track.h"

namespace stillwatch::locate {

/// One answer of the detector, in the working image.
struct Sightings {
  std::vector<Object> objects;
  /// The score above which it is believed at once. Weaker objects count when motion or later answers back them.
  float threshold = 0.5F;
  /// How many pixels wide the detector saw a box; 0 if it was not shown it whole.
  std::function<float(const Box&)> pixels_shown;
};

/// The score under which a sighting is of no use.
inline float least_useful_score(float threshold) { return 0.4F * threshold; }

/// Drops second boxes on one object, and, unless the user asked for them by name, COCO's classes of furniture and
/// belongings. Those never come or go by themselves; one that does move is followed as a thing with no name.
std::vector<Object> tidy_sightings(std::vector<Object> objects, const Selection& selection);

/// Matches sightings to tracks, starts tracks for the rest, and counts a miss for each track that was shown and not
/// seen.
void apply_sightings(Tracks& tracks, const Sightings& sightings, const Motion& motion);

}  // namespace stillwatch::locate
