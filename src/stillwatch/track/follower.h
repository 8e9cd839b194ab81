#pragma once

#include "stillwatch/track/motion/motion_sensor.h"
#include "stillwatch/track/track.h"

namespace stillwatch::track {

/// Moves each track to where its pixels went, and notes those that are nowhere to be seen.
void follow(Tracks& tracks, const Motion& motion, TemplateTracker& template_tracker, ThreadPool& pool);

/// Ends a look, once the boxes are final: parks what has stopped, wakes what has started, and remembers how each looks.
void settle(Tracks& tracks, const Motion& motion, Background& background);

}  // namespace stillwatch::track
