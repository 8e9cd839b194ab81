#pragma once

#include <array>

#include "stillwatch/track/motion/motion_sensor.h"

namespace stillwatch::track {

/// The mean colour of the top, middle and bottom of an object: little, but enough to tell who is who after a crossing.
struct Appearance {
  std::array<float, 9> colours{};

  /// From 0, alike, to 1, plainly another object.
  float distance_to(const Appearance& other) const;
  void move_towards(const Appearance& other, float share);
};

Appearance appearance_in(const Motion& motion, const Box& box);

}  // namespace stillwatch::track
