#pragma once

#include "stillwatch/track/motion/motion_sensor.h"
#include "stillwatch/track/track.h"

// Association of foreground with tracks.
namespace stillwatch::track {

/// Corrects each named track that has a piece of foreground to itself. Fits the other tracks to the foreground that the
/// named ones leave, and starts a candidate on each piece that is new.
void match_foreground(Tracks& tracks, const Motion& motion, const Planes& background, const Parameters& parameters);

/// Whether a box is large enough to be known again by its pixels alone, after a step longer than itself.
bool can_leap(const Box& box, Size frame, const Parameters& parameters);

}  // namespace stillwatch::track
