#pragma once

#include "stillwatch/locate/motion/motion_sensor.h"
#include "stillwatch/locate/tracking/restlessness.h"
#include "stillwatch/locate/tracking/track.h"

namespace stillwatch::locate {

/// Fits the tracks that have no name to the foreground that the named ones leave, and starts a track on each piece that
/// is new.
void outline_movers(Tracks& tracks, const Motion& motion, const cv::Mat& background);

/// Too large and too solid to be leaves or rain.
bool is_massive(const Track& track, Size frame);

/// How much of the way a track has gone that would show it to be an object: 1 is enough.
float journey_progress(const Track& track, const Restlessness& restlessness, Size frame);

}  // namespace stillwatch::locate
