#pragma once

#include "stillwatch/locate/motion/motion_sensor.h"
#include "stillwatch/locate/tracking/track.h"

namespace stillwatch::locate {

/// Moves each track to where its pixels went, and notes those that are nowhere to be seen.
void follow(Tracks& tracks, const Motion& motion, Carrier& carrier, ThreadPool& pool);

/// Ends a look, once the boxes are final: parks what has stopped, wakes what has started, and remembers how each looks.
void settle(Tracks& tracks, const Motion& motion, Background& background);

}  // namespace stillwatch::locate
