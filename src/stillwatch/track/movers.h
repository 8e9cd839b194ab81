#pragma once

#include "stillwatch/track/clutter_map.h"
#include "stillwatch/track/motion/motion_sensor.h"
#include "stillwatch/track/track.h"

namespace stillwatch::track {

/// Fits the tracks that have no name to the foreground that the named ones leave, and starts a track on each piece that
/// is new.
void outline_movers(Tracks& tracks, const Motion& motion, const cv::Mat& background);

/// Too large and too solid to be leaves or rain.
bool is_massive(const Track& track, Size frame);

/// How much of the way a track has gone that would show it to be an object: 1 is enough.
float evidence_progress(const Track& track, const ClutterMap& clutter, Size frame);

}  // namespace stillwatch::track
