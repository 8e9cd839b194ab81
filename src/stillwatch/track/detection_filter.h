#pragma once

#include <optional>

#include "stillwatch/track/association.h"

namespace stillwatch::track {

/// See Detection::margin.
float margin_of(float score, float threshold);

/// Turns a detector's boxes into the detections that are worth tracking.
struct DetectionFilter {
  /// The detector's usual threshold, or the user's.
  float threshold = 0.5F;
  /// It is the user's: what reaches it is sure, and what does not is dropped.
  bool is_fixed = false;
  /// COCO's furniture and belongings are left out, unless they are among `classes` or `all_classes` is set. One of them
  /// that does move is followed as a thing with no name.
  bool all_classes = false;
  std::vector<std::string> classes;

  /// The score under which a box is of no use.
  float least_score(const Parameters& parameters) const;
  /// Also drops second boxes on one object. `frame` is the size of the image that they are in.
  Detections apply(std::vector<Object> objects, Size frame, const Parameters& parameters) const;
};

}  // namespace stillwatch::track
