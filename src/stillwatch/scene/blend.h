#pragma once

#include <span>
#include <vector>

#include "stillwatch/fit/matrix.h"

namespace stillwatch::scene {

/// Stacking: a weighted sum of several heads' logits. It is fitted to their out-of-fold predictions, so it both weights
/// the useful heads and calibrates the sum.
struct Blend {
  std::vector<float> weights;  ///< For the first so many heads.
  std::vector<float> bias;     ///< For each state.

  /// `logits` has a row for each example: the first head's logits, then the second's, and so on. `evidence` weighs the
  /// examples against a prior of equal weights; it should add up to the number of independent ones.
  static Blend fitted(const fit::Matrix& logits, std::span<const int> labels, std::span<const float> evidence,
                      int heads, int states);

  std::vector<float> apply(std::span<const float> logits) const;
};

}  // namespace stillwatch::scene
