#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stillwatch/config/field.h"
#include "stillwatch/core/object.h"
#include "stillwatch/core/region.h"
#include "stillwatch/detect/detector.h"

namespace stillwatch::locate {

using stillwatch::kUnnamed;

/// Which objects are reported.
struct Selection {
  /// The detector's confidence threshold. Without one, its family's usual one.
  std::optional<float> confidence;
  /// Labels, and kUnnamed. Empty means all that the method finds.
  std::vector<std::string> classes;
  /// Whether the tracking method reports benches, clocks, bags and the like without their being among the classes. They
  /// never come or go by themselves, so that suits a still and not a video.
  bool furnishings = false;
  /// Nothing whose centre lies in one of these is reported.
  std::vector<Region> masks;
  /// Pixels that a box's longer side must reach.
  float min_size = 0;

  config::Fields fields();
  /// `detector` may be null. `names` are those that the user gave to discovered kinds.
  void check(const detect::Detector* detector, const std::vector<std::string>& names = {}) const;
  bool wants(const Object& object, Size frame) const;
};

}  // namespace stillwatch::locate
