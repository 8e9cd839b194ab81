#pragma once

#include <array>

#include "stillwatch/core/geometry.h"
#include "stillwatch/track/parameters.h"

namespace stillwatch::track {

/// A Kalman filter of a box at constant velocity: its centre, and the logarithms of its width and height. Deviations
/// are in sizes of the box, so the gains are the same for a lorry and a fox.
class BoxFilter {
 public:
  explicit BoxFilter(const Box& box);

  Box box() const;
  /// Of its centre, in pixels a second.
  Point velocity() const { return {axes_[0].rate, axes_[1].rate}; }
  /// Where it will be after so many seconds.
  Box expected(float seconds) const;

  /// Goes on by its velocity alone.
  void coast(float seconds, const Parameters& parameters);
  /// Goes on by a step that was measured, as by optical flow. That tells the velocity, and not the place.
  void step(const Box& from, const Box& to, float seconds, float noise, const Parameters& parameters);
  /// Takes a measurement of the box itself.
  void correct(const Box& measured, float noise);
  /// Changes the box and nothing else, as when the edge of the picture cuts it.
  void place(const Box& box);
  void stop();

 private:
  struct Axis {
    float value = 0;
    float rate = 0;
    float value_variance = 1;
    float covariance = 0;
    float rate_variance = 4;
  };
  void advance(float seconds);
  void diffuse(float seconds, const Parameters& parameters);

  std::array<Axis, 4> axes_;
};

}  // namespace stillwatch::track
