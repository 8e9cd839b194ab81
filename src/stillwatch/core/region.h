#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "stillwatch/core/geometry.h"

namespace stillwatch {

/// A polygon in fractions of the frame, so that it is independent of the camera's resolution.
struct Region {
  std::vector<Point> corners;

  /// From left, top, width and height, or from the x and y of three or more corners.
  static Region from_numbers(std::span<const float> numbers);

  /// Whether it holds a point given in the pixels of a frame of this size.
  bool contains(Point pixel, Size frame) const;
  bool operator==(const Region&) const = default;
};

inline bool any_contains(const std::vector<Region>& regions, Point pixel, Size frame) {
  return std::ranges::any_of(regions, [&](const Region& region) { return region.contains(pixel, frame); });
}

}  // namespace stillwatch
