#pragma once

#include "stillwatch/track/track.h"

// Re-identification: keeps ids with the right objects by appearance, where their boxes alone cannot.
namespace stillwatch::track {

/// Updates the appearance of the objects that stand alone.
void learn_appearances(Tracks& tracks, const Motion& motion);

/// Takes the id of the lost track that is nearest in place and appearance; 0 if there is none. A track that already has
/// an id takes only that of one which was last detected about when it began.
int inherit_id(const Track& track, Tracks& tracks, const Motion& motion);

}  // namespace stillwatch::track
