#include "stillwatch/track/clutter_map.h"

#include <cmath>

#include "stillwatch/core/quantile.h"

namespace stillwatch::track {

int ClutterMap::cell_of(Point point, int dx, int dy) const {
  const auto along = [](float at, int length, int offset) {
    return std::clamp(static_cast<int>(at * kCells / length) + offset, 0, kCells - 1);
  };
  return along(point.y, frame_.height, dy) * kCells + along(point.x, frame_.width, dx);
}

void ClutterMap::add_false_start(const Box& box) {
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) false_starts_[cell_of(box.centre(), dx, dy)] += dx == 0 && dy == 0 ? 1 : 0.3F;
  }
}

void ClutterMap::fade(double seconds) {
  constexpr double kMemorySeconds = 30;
  const auto kept = static_cast<float>(std::exp(-seconds / kMemorySeconds));
  for (float& count : false_starts_) count *= kept;
  everywhere_ = median({false_starts_.begin(), false_starts_.end()});
}

float ClutterMap::at(const Box& box) const { return false_starts_[cell_of(box.centre(), 0, 0)]; }

}  // namespace stillwatch::track
