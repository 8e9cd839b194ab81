#include "stillwatch/flow/expander.h"

#include <algorithm>
#include <cmath>

namespace stillwatch::flow {

float coefficient_scale(const FitFilters& filters) {
  const auto gain = [](const std::vector<float>& outwards) {
    float sum = -std::abs(outwards[0]);
    for (const float tap : outwards) sum += 2 * std::abs(tap);
    return sum;
  };
  // The filters ignore a constant, so pixels count as within 127.5 of mid-grey.
  const float slope = gain(filters.slope);
  return 32700 / (127.5F * std::max({slope, gain(filters.curvature), slope * slope / 2}));
}

Expander::Expander(const Kernels& kernels, const FitFilters& filters)
    : kernels_(kernels), filters_(filters), scale_(coefficient_scale(filters)) {}

void Expander::shrink_row(GreyView frame, const Level& level, int y, float* out) {
  const Between source = resize_source(y, level.height, frame.height);
  const int radius = level.blur_radius;
  const int count = 2 * radius + (source.fraction > 0 ? 2 : 1);
  const float gain = level.full_size ? scale_ / 4 : scale_;
  frame_rows_.resize(count);
  frame_weights_.resize(count);
  for (int k = 0; k < count; ++k) {
    frame_rows_[k] = frame.row(mirrored(source.first - radius + k, frame.height));
    frame_weights_[k] = gain * (level.taps[k] + source.fraction * level.tap_changes[k]);
  }
  const int tap_count = static_cast<int>(level.taps.size());
  float* padded = blurred_.reserve(Strips::of(frame.width, kernels_.lanes).size() + tap_count);
  float* blurred = padded + radius;
  kernels_.blend_bytes(frame_rows_.data(), frame_weights_.data(), count, frame.width, blurred);
  for (int x = -radius; x < 0; ++x) blurred[x] = blurred[mirrored(x, frame.width)];
  for (int x = frame.width; x <= frame.width + radius; ++x) blurred[x] = blurred[mirrored(x, frame.width)];
  if (level.full_size) return kernels_.soften(level.strips, padded, out);
  kernels_.shrink(level.strips, padded, level.from_frame.sources(),
                  {level.taps.data(), level.tap_changes.data(), tap_count}, out);
}

void Expander::run(GreyView frame, const Level& level, Band band, int32_t* in_strips, Lookup lookup) {
  const int radius = static_cast<int>(filters_.smooth.size()) - 1;
  const int side = 2 * radius + 1;
  const FitTaps taps{filters_.smooth.data(), filters_.slope.data(), filters_.curvature.data(), radius};
  float* ring = ring_.reserve(level.area(side));
  float* columns = columns_.reserve(3 * level.strips.size_with(radius));
  int32_t* spare_rows = coefficients_.reserve(kCoefficientWords * level.area(2));
  const auto spare_row = [&](int y) { return spare_rows + kCoefficientWords * level.area(y % 2); };
  neighbourhood_.resize(side);

  // A row's words include a value from the row above, so a band starts one row early.
  const int first = std::max(band.begin - 1, 0);
  const int32_t* above = spare_row(first + 1);
  for (int entering = first - radius; entering < band.end + radius; ++entering) {
    const int source = std::clamp(entering, 0, level.height - 1);
    float* row = ring + level.area(source % side);
    if (entering == first - radius || row != neighbourhood_.back()) shrink_row(frame, level, source, row);
    std::shift_left(neighbourhood_.begin(), neighbourhood_.end(), 1);
    neighbourhood_.back() = row;

    const int y = entering - radius;
    if (y < first) continue;
    const bool own = y >= band.begin;
    int32_t* out = own && in_strips != nullptr ? in_strips + kCoefficientWords * level.area(y) : spare_row(y);
    kernels_.fit(level.strips, neighbourhood_.data(), taps, above, columns, out);
    if (own && lookup.quads != nullptr) kernels_.fill_lookup(level.strips, out, y, lookup);
    above = out;
  }
}

}  // namespace stillwatch::flow
