#pragma once

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "stillwatch/flow/options.h"

// The numbers that define the method, as OpenCV has them. The fast and the plain implementation share these.

namespace stillwatch::flow {

/// Added to the determinant of each window's mean equations, so that textureless areas get no flow.
constexpr double kRegulariser = 1e-3;

/// One level of the pyramid: the full frame, blurred and then resized.
struct LevelShape {
  int width;
  int height;
  std::vector<float> blur;  ///< An odd number of taps.
};

/// The full size comes first.
std::vector<LevelShape> pyramid_shape(int width, int height, const Options& options);

/// Where a blur reads for `position` on an axis of `size` pixels: mirrored about the edge pixels.
inline int mirrored(int position, int size) {
  if (position >= 0 && position < size) return position;
  if (size == 1) return 0;
  const int period = 2 * (size - 1);
  const int phase = std::abs(position) % period;
  return std::min(phase, period - phase);
}

/// A pixel of a bilinear resize: (1 - fraction) of `first` and `fraction` of the one after it.
struct Between {
  int first;
  float fraction;  ///< 0 where `first` is the last pixel.
};
inline Between resize_source(int position, int size, int source_size) {
  const double centre = std::clamp((position + 0.5) * (1.0 * source_size / size) - 0.5, 0.0, source_size - 1.0);
  const int first = static_cast<int>(centre);
  return {first, static_cast<float>(centre - first)};
}

/// The least-squares fit of a quadratic polynomial is separable: each coefficient is one of these filters down the
/// columns and one along the rows. They hold the taps from the centre outwards.
struct FitFilters {
  std::vector<float> smooth;     ///< Even.
  std::vector<float> slope;      ///< Odd: the taps before the centre are negated.
  std::vector<float> curvature;  ///< Even.
};
FitFilters fit_filters(const Options& options);

/// The weight of the equations at `position` on an axis of `size` pixels, which is below 1 within 5 px of either end.
float edge_weight(int position, int size);
/// A pixel's two edge weights apply if this holds on either axis. On an axis of under 10 px OpenCV's test passes only
/// the pixels that are near both ends.
bool counts_as_edge(int position, int size);

}  // namespace stillwatch::flow
