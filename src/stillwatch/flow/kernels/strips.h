#pragma once

#include <algorithm>

namespace stillwatch::flow {

/// How the kernels lay out a row. It is cut into as many strips as a vector has lanes, and vector number `step` holds
/// pixel number `step` of every strip. A pixel's neighbours are then whole vectors: filters along the row need no
/// unaligned loads or shuffles, and window sums slide along it in registers.
///
/// A row with several channels keeps the channels' vectors of each step together. Pixels past `width` are padding.
struct Strips {
  int width = 0;
  int lanes = 0;
  int steps = 0;  ///< At least 4, since rows are transposed four steps at a time.

  static Strips of(int width, int lanes) { return {width, lanes, std::max((width + lanes - 1) / lanes, 4)}; }

  /// The values in one channel of a row.
  int size() const { return steps * lanes; }
  /// The same, with `margin` more steps at each end.
  int size_with(int margin) const { return (steps + 2 * margin) * lanes; }

  /// Calls visit(index, x) for each value of a channel. Padding stands for the last pixel.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (int step = 0; step < steps; ++step) {
      for (int lane = 0; lane < lanes; ++lane) visit(step * lanes + lane, std::min(lane * steps + step, width - 1));
    }
  }
};

}  // namespace stillwatch::flow
