#pragma once

#include "stillwatch/track/clutter_map.h"
#include "stillwatch/track/motion/motion_sensor.h"
#include "stillwatch/track/track.h"

namespace stillwatch::track {

/// Blob tracking: fits the unlabelled tracks to the foreground that the labelled ones leave, and starts a track on each
/// new blob.
void outline_movers(Tracks& tracks, const Motion& motion, const cv::Mat& background);

/// Too large and too solid to be leaves or rain.
bool is_massive(const Track& track, Size frame);

/// The track's motion as a share of what would confirm it as an object: 1 is enough.
float evidence_progress(const Track& track, const ClutterMap& clutter, Size frame);

}  // namespace stillwatch::track
