#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "stillwatch/nets/graph/weights.h"

namespace stillwatch::nets::int8 {

/// A layer with whole-number weights and a scale for each output.
struct QuantisedFilters {
  int outputs = 0;
  int depth = 0;
  /// Output by output.
  std::vector<int8_t> weights;
  std::vector<float> scales;
  std::vector<float> bias;

  std::span<const int8_t> row(int output) const {
    return std::span(weights).subspan(static_cast<size_t>(output) * depth, depth);
  }
  /// Of each output's whole-number weights.
  std::vector<float> sums() const;
};

/// To 7 bits, so that no pair of products saturates in any runtime's kernels, on x86 without VNNI too. Weights keep
/// their order. `input_means`, if it has a value for each input channel, corrects the bias.
QuantisedFilters quantise_for_any_runtime(const Filters& filters, std::span<const float> input_means);

/// For int8/kernels.h. A convolution's weights are reordered to rows, columns, channels. Each output's scale is the
/// finest at which the weights that meet in one 16-bit sum cannot overflow it, whatever the input. For trained
/// networks that comes to about 7 bits as well.
QuantisedFilters quantise_for_kernels(const Filters& filters, std::span<const float> input_means);

/// In the kernels' panels, padded.
std::vector<int8_t> packed(const QuantisedFilters& filters);

int padded(int length, int multiple);

}  // namespace stillwatch::nets::int8
