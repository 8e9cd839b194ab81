#pragma once

#include <vector>

#include "stillwatch/flow/field.h"
#include "stillwatch/flow/level.h"

namespace stillwatch::flow {

/// What coefficients are multiplied by to become integers: the most with which no image overflows 16 bits.
float coefficient_scale(const FitFilters& filters);

/// Turns a frame into one level's polynomial coefficients. Each row is blurred, resized and fitted while it is in the
/// cache, so the level's image never exists as a whole. Each thread has its own Expander.
class Expander {
 public:
  Expander(const Kernels& kernels, const FitFilters& filters);

  /// Writes a band of coefficients in either or both of their layouts: `in_strips` for an earlier frame, and `lookup`
  /// for a later one. The pointers of a layout that is not wanted are null.
  void run(GreyView frame, const Level& level, Band band, int32_t* in_strips, Lookup lookup);

 private:
  void shrink_row(GreyView frame, const Level& level, int y, float* out);

  const Kernels& kernels_;
  FitFilters filters_;
  float scale_;

  std::vector<const uint8_t*> frame_rows_;
  std::vector<float> frame_weights_;
  Buffer<float> blurred_;
  Buffer<float> ring_;
  std::vector<const float*> neighbourhood_;
  Buffer<float> columns_;
  Buffer<int32_t> coefficients_;
};

}  // namespace stillwatch::flow
