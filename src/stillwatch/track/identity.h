#pragma once

#include "stillwatch/track/track.h"

// Keeps ids with the right objects, by their looks, where their boxes alone cannot.
namespace stillwatch::track {

/// Learns the looks of objects that stand alone, and swaps the ids of two that have come out of a crossing looking like
/// each other.
void check_identities(Tracks& tracks, const Motion& motion);

/// Takes the id of the object that went out of sight near this one and looked most like it; 0 if there is none.
/// A track that has an id takes only that of one which was last sighted about when it began.
int inherit_id(const Track& track, Tracks& tracks, const Motion& motion);

}  // namespace stillwatch::track
