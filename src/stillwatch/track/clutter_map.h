#pragma once

#include <array>

#include "stillwatch/core/geometry.h"

namespace stillwatch::track {

/// A clutter map: counts recent false starts, which are movements that never became objects, as in a tree or a burnt-in
/// clock. A new track there must travel further to be confirmed.
class ClutterMap {
 public:
  explicit ClutterMap(Size frame) : frame_(frame) {}

  void add_false_start(const Box& box);
  void fade(double seconds);
  /// About how many false starts there have lately been near a box.
  float at(const Box& box) const;
  /// The false starts that even the calmer half of the picture has had, as in rain or snow.
  float everywhere() const { return everywhere_; }

 private:
  static constexpr int kCells = 16;
  int cell_of(Point point, int dx, int dy) const;

  Size frame_;
  float everywhere_ = 0;
  std::array<float, static_cast<size_t>(kCells) * kCells> false_starts_{};
};

}  // namespace stillwatch::track
