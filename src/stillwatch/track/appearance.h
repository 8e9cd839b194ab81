#pragma once

#include <array>

#include "stillwatch/track/motion/motion_sensor.h"

namespace stillwatch::track {

/// A descriptor for re-identification: the mean colour of an object's top, middle and bottom. That is enough to tell
/// objects apart after they cross.
struct Appearance {
  std::array<float, 9> colours{};

  /// From 0, alike, to 1, plainly another object.
  float distance_to(const Appearance& other) const;
  void move_towards(const Appearance& other, float share);
};

Appearance appearance_in(const Motion& motion, const Box& box);

}  // namespace stillwatch::track
