#pragma once

#include <optional>

#include "stillwatch/events/layout.h"

// Where an object is with respect to zones and lines, judged so that a box that jitters on a border counts once.
namespace stillwatch::events {

/// Where an object stands, in pixels: the middle of its box's lower edge.
struct Footing {
  Footing(const Box& box, Size frame_size);

  Size frame;
  Point point;
  /// How far past a border it must be before that is believed.
  float margin = 0;

  bool is_in(const Region& region) const { return region.contains(point, frame); }
  bool is_clear_of(const Region& region) const;
};

/// Follows one track with respect to one line.
class LineWatch {
 public:
  /// The index in Line::directions, when a crossing is complete.
  std::optional<int> step(const Line& line, const Footing& footing);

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
