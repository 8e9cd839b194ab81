#pragma once

#include "stillwatch/track/motion/motion_sensor.h"
#include "stillwatch/track/track.h"

namespace stillwatch::track {

/// Moves each track by template matching, and marks those that cannot be found as lost.
void follow(Tracks& tracks, const Motion& motion, TemplateTracker& template_tracker, ThreadPool& pool);

/// Call once a frame's boxes are final: parks tracks that have stopped, unparks those that move, and updates templates.
void settle(Tracks& tracks, const Motion& motion, Background& background);

}  // namespace stillwatch::track
