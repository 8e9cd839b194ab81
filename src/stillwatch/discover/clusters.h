#pragma once

#include <limits>
#include <vector>

#include "stillwatch/core/progress.h"
#include "stillwatch/core/thread_pool.h"
#include "stillwatch/fit/matrix.h"

namespace stillwatch::discover {

struct ClusterOptions {
  /// The gap around a cluster must be this many times the usual gap within it.
  float separation = 1.5F;
  /// The fewest points in a cluster. A large sample asks for more.
  size_t least = 3;
  /// Shorter distances are noise, and count as this.
  float resolution = 0;
  /// No longer gap is bridged. With a limit, all the points may make one cluster.
  float longest_gap = std::numeric_limits<float>::infinity();
  /// Half of a cluster's points must lie within this of their mean.
  float widest = std::numeric_limits<float>::infinity();
};

/// HDBSCAN (Campello, Moulavi and Sander, 2013) on the listed rows of `points`. Returns clusters of
/// rows, and leaves in `rows` those that are in none. The tree is built on a sample, which the other rows then join;
/// what remains is sampled again, so that a rare cluster is not lost. So time grows only as fast as the rows do.
std::vector<std::vector<int>> take_clusters(const fit::Matrix& points, std::vector<int>& rows,
                                            const ClusterOptions& options, ThreadPool& pool,
                                            const Progress& progress = no_progress);

}  // namespace stillwatch::discover
