#pragma once

#include <array>
#include <string>
#include <vector>

#include "stillwatch/core/region.h"

namespace stillwatch::events {

struct Zone {
  std::string name;
  Region region;
};

/// A counting line, in fractions of the frame.
struct Line {
  std::string name;
  Point from;
  Point to;
  /// What a crossing is called: first rightwards, or downwards for a line that is not upright; then the opposite.
  std::array<std::string, 2> directions;

  bool is_upright() const { return std::abs(to.y - from.y) >= std::abs(to.x - from.x); }
};

/// What is drawn on a camera's picture.
struct Layout {
  std::vector<Zone> zones;
  std::vector<Line> lines;
  /// Nothing is reported in these.
  std::vector<Region> masks;
  /// Nothing is reported in these either, and they are blanked in every picture.
  std::vector<Region> privacy;
  /// There may be more of those, which cannot be read. No picture is then shown or stored.
  bool privacy_unknown = false;

  bool has_places() const { return !zones.empty() || !lines.empty(); }
  std::vector<Region> ignored() const {
    std::vector<Region> regions = masks;
    regions.append_range(privacy);
    return regions;
  }
};

}  // namespace stillwatch::events
