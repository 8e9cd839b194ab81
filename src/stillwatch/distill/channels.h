#pragma once

#include <array>
#include <span>
#include <vector>

#include "stillwatch/distill/changes.h"

namespace stillwatch::distill {

/// Integral channel features (Dollár et al., 2009) of any box in a frame's changes, in about a microsecond at any size.
///
/// They are the means of a few simple channels (masks, the difference from the background, and edges by direction) in
/// each cell of a grid over the box and its surroundings, read from integral images. Every channel is zero where
/// nothing differs, so the patches are all that is needed.
class Channels {
 public:
  static constexpr int kCount = 12;
  static constexpr int kGrid = 8;
  static constexpr int kFeatures = kGrid * kGrid * kCount;

  explicit Channels(const Changes& changes);

  /// Writes kFeatures values.
  void describe(const Box& box, bool mirrored, std::span<float> features) const;
  float foreground_share(const Box& box) const;

 private:
  using Sums = std::array<float, kCount>;
  /// The integral images of one patch, by blocks of 2x2 of its finest pixels.
  struct Table {
    Box area;
    Size blocks;
    std::vector<Sums> sums;

    explicit Table(const Patch& patch);
    /// A box of the working image, in blocks.
    Box place(const Box& box) const;
    Sums sums_before(float x, float y) const;
  };
  const Table* table_under(const Box& box) const;

  std::vector<Table> tables_;
};

}  // namespace stillwatch::distill
