#pragma once

#include <span>
#include <vector>

#include "stillwatch/core/progress.h"
#include "stillwatch/core/thread_pool.h"
#include "stillwatch/discover/track.h"

namespace stillwatch::discover {

struct GroupingOptions {
  /// How clearly a group must stand apart: the gap around it, over the usual gap within it. Less gives more groups.
  float separation = 1.5F;

  void check() const;
};

/// Clusters tracks into kinds, as lists of indices, largest first; an outlier is a list of one.
///
/// Objects with the same outline are a kind, whatever the detector made of them. The rest, such as people and anything
/// in clutter, are split by the detector's label, and within a label by their embedding.
std::vector<std::vector<int>> group_tracks(std::span<const SeenTrack* const> tracks, const GroupingOptions& options,
                                           ThreadPool& pool, const Progress& progress = no_progress);

}  // namespace stillwatch::discover
