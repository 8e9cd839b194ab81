#pragma once

#include <span>
#include <vector>

#include "stillwatch/distill/channels.h"

namespace stillwatch::distill {

/// Anchor boxes: the usual widths and heights of objects in each part of a camera's view.
class Shapes {
 public:
  /// `examples` are boxes in fractions of the frame. There must be at least one.
  explicit Shapes(std::vector<Box> examples);

  const std::vector<Box>& examples() const { return examples_; }
  /// The size_of() the median example, in a frame of this size.
  float typical_size(Size frame) const;
  /// The most usual box around a point.
  Box usual_at(Point centre, Size frame) const;
  /// Boxes of the usual shapes, close together wherever there is enough foreground. There are never very many.
  std::vector<Box> candidates(const Changes& changes, const Channels& channels) const;

 private:
  std::vector<Box> examples_;
  /// For each zone of the view, row by row: the most usual first.
  std::vector<std::vector<Box>> by_zone_;
  float median_area_ = 0;
};

}  // namespace stillwatch::distill
