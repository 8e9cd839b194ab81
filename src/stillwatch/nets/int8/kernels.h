#pragma once

#include <cstdint>

// INT8 convolutions and dense layers for x86.
//
// Without VNNI, an x86 CPU multiplies bytes into 16-bit pair sums, and general libraries spend a second multiplication
// on widening each of those, which holds INT8 to twice the speed of FP32. These kernels add up four such sums in 16
// bits before they widen. That cannot overflow, because the weights are quantised for it (see int8/weights.h), so the
// sums are exact and the same with VNNI and without. They also add the residual and requantise while the sums are in
// the cache.
namespace stillwatch::nets::int8 {

/// A tile is six rows by two vectors: twelve sums, two of weights and two temporaries fill the sixteen registers.
constexpr int kTileRows = 6;
/// Weights are packed in panels of this many outputs: for each four inputs, for each output, four bytes.
constexpr int kPanelOutputs = 16;
/// A layer's outputs and depth are padded with zeros to multiples of these. One block of depth is summed in 16 bits.
constexpr int kBlockOutputs = 64;
constexpr int kBlockDepth = 16;

/// A layer's weights. An output is its integer sum times `scales`, plus `bias`; both are padded as the outputs are.
struct PackedFilters {
  const int8_t* weights = nullptr;
  const float* scales = nullptr;
  const float* bias = nullptr;
  int outputs = 0;
  int depth = 0;  ///< Padded.
};

/// Maps are batch, height, width, channels. The filters' depth runs over rows, columns and channels, and their scales
/// and bias give output levels, which are then rounded down.
struct Convolution {
  const uint8_t* input = nullptr;
  int height = 0;
  int width = 0;
  int channels = 0;
  int side = 1;
  int stride = 1;
  uint8_t zero = 0;  ///< The level that pads the input.
  const uint8_t* residual = nullptr;
  float residual_scale = 0;
  uint8_t* output = nullptr;

  int output_side(int input_side) const { return (input_side - 1) / stride + 1; }
};

/// Each row of the input is quantised to its own range, so it needs no calibration and outliers harm no other row.
/// Channels and outputs are multiples of 64.
struct Dense {
  const float* input = nullptr;
  int channels = 0;
  /// Of each output's integer weights, padded as the outputs are.
  const float* weight_sums = nullptr;
  bool relu = false;
  float* output = nullptr;
};

/// How many rows to compute at a time, for the cache's sake.
int rows_per_task(const PackedFilters& filters);

/// Computes `count` output pixels, or rows, from `first` on.
void convolve(const Convolution& job, const PackedFilters& filters, int first, int count);
void multiply(const Dense& job, const PackedFilters& filters, int first, int count);

/// Whether these kernels suit this CPU. Elsewhere ONNX Runtime's own are used, which are tuned for ARM's dot products.
bool kernels_suit_cpu();

}  // namespace stillwatch::nets::int8
