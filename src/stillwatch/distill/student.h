#pragma once

#include <string>
#include <vector>

#include "stillwatch/core/object.h"
#include "stillwatch/distill/shapes.h"
#include "stillwatch/fit/head.h"

namespace stillwatch::distill {

/// One camera's own small detector. For a box, its head gives an objectness score, a box regression and a label.
/// Candidate boxes are refined through it a few times, and so converge on the objects.
struct Student {
  /// A box's channels, then its shape against the usual one there, and whether it is mirrored.
  static constexpr int kInputs = Channels::kFeatures + 4;
  /// The head's outputs: two logits for objectness, four values for the box regression, and a logit for each label.
  static constexpr int kFirstMove = 2;
  static constexpr int kFirstLabel = 6;
  static constexpr float kThreshold = 0.5F;

  std::vector<std::string> labels;
  Shapes shapes;
  fit::Head head;

  /// In the working image, best first. `hints` are boxes to try besides the usual ones.
  std::vector<Object> detect(const Changes& changes, const std::vector<Box>& hints = {}) const;

  /// One pass: each box as the head moves it, with the score of where it was.
  std::vector<Object> refine(const std::vector<Box>& boxes, const Channels& channels, Size frame) const;
  void describe(const Box& box, const Channels& channels, Size frame, bool mirrored, std::span<float> inputs) const;
};

/// The regression target that takes `from` to `to`.
std::array<float, 4> move_between(const Box& from, const Box& to);

}  // namespace stillwatch::distill
