#pragma once

#include <optional>

#include "stillwatch/events/layout.h"

// Zone and line-crossing tests, with hysteresis so that a box that jitters on a border counts once.
namespace stillwatch::events {

/// Where an object stands, in pixels: the middle of its box's lower edge.
struct FootPoint {
  FootPoint(const Box& box, Size frame_size);

  Size frame;
  Point point;
  /// The hysteresis: how many pixels past a border the point must be to count as across it.
  float margin = 0;

  bool is_in(const Region& region) const { return region.contains(point, frame); }
  bool is_clear_of(const Region& region) const;
};

/// Detects one track's crossings of one line.
class CrossingDetector {
 public:
  /// The index in Line::directions, when a crossing is complete.
  std::optional<int> step(const Line& line, const FootPoint& foot);
  /// Which side it last settled on.
  bool side() const { return settled_positive_; }
  /// Goes on from an earlier run, in which the track was last at `foot`.
  void resume(const Line& line, const FootPoint& foot, bool side);

 private:
  /// Distances from the line, positive to its right or below it, and along it as a share of its length.
  struct Offset {
    float across = 0;
    float along = 0;
  };
  std::optional<Offset> previous_;
  bool settled_positive_ = false;
  /// Whether it last changed sides between the line's ends, and not around them.
  bool went_through_ = false;
};

}  // namespace stillwatch::events
