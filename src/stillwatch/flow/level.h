#pragma once

#include <vector>

#include "stillwatch/flow/buffer.h"
#include "stillwatch/flow/kernels/kernels.h"
#include "stillwatch/flow/method.h"

namespace stillwatch::flow {

/// The rows from `begin` up to `end`: one thread's share of a level.
struct Band {
  int begin;
  int end;
};

/// The columns of a bilinear resize into strips.
class SourceTable {
 public:
  void plan(const Strips& strips, int source_width);
  Sources sources() const { return {first_.data(), fraction_.data()}; }

 private:
  Buffer<int32_t> first_;
  Buffer<float> fraction_;
};

/// The tables of one level of the pyramid, which depend on sizes and not on pixels.
struct Level {
  Strips strips;
  int height = 0;
  bool full_size = false;

  int blur_radius = 0;
  std::vector<float> taps;  ///< With tap_changes, a ShrinkFilter.
  std::vector<float> tap_changes;
  SourceTable from_frame;
  SourceTable from_coarser;

  void plan(const std::vector<LevelShape>& pyramid, size_t index, int lanes);

  /// The values in one channel of `rows` rows.
  std::size_t area(int rows) const { return static_cast<std::size_t>(rows) * strips.size(); }
  std::size_t area() const { return area(height); }
};

}  // namespace stillwatch::flow
