#pragma once

#include <cstdint>
#include <vector>

#include "stillwatch/flow/kernels/strips.h"

// Each kernel works on one row. Rows in strips are aligned to 64 bytes; "plain" rows run from left to right.
// This folder needs nothing but Highway.

namespace stillwatch::flow {

/// A pixel's five polynomial coefficients are 16-bit integers in three words, low half first:
/// (bx, xx), (by, xy / 2), (yy of the pixel above, yy).
constexpr int kCoefficientWords = 3;
/// The distinct terms of AᵀA and AᵀΔb.
constexpr int kProducts = 5;
/// What the integer weights of a bilinear sample add up to.
constexpr int kUnitWeight = (1 << 14) - 1;
/// Coordinates are 16-bit integers in places.
constexpr int kLongestSide = 1 << 14;
/// Kernels may read this many values past the end of a plain row of floats or words, without using them.
constexpr int kOverread = 4;

/// Where each pixel of a row in strips lies in a plain row of another width.
struct Sources {
  const int32_t* first;
  const float* fraction;
};

/// A blur and a bilinear resize in one filter, whose taps are `taps + fraction × tap_changes`.
struct ShrinkFilter {
  const float* taps;
  const float* tap_changes;
  int count;  ///< A multiple of 4.
};

/// FitFilters, as plain pointers.
struct FitTaps {
  const float* smooth;
  const float* slope;
  const float* curvature;
  int radius;
};

/// The later frame's coefficients in plain rows of Strips::size() pixels, to be read at any position.
struct Lookup {
  int32_t* quads;   ///< The first two words of each pixel.
  int32_t* fifths;  ///< The third.
  int height;
};

/// What the equations of one row are made from.
struct EquationRow {
  int y;
  const int32_t* before;  ///< The earlier frame's coefficients.
  const int32_t* after;   ///< The later frame's. Read only where `flow` is null.
  Lookup lookup;
  const float* flow;     ///< Two channels, u and v. Null stands for no motion.
  const float* weights;  ///< Of each pixel's products.
};

/// The kernels, compiled for one instruction set.
struct Kernels {
  const char* name;
  int lanes;

  /// The weighted sum of `count` plain rows of bytes, as a plain row.
  void (*blend_bytes)(const uint8_t* const* rows, const float* weights, int count, int width, float* out);
  /// Filters a plain row into strips. Each pixel's taps start at its `first`.
  void (*shrink)(const Strips& strips, const float* plain, Sources sources, ShrinkFilter filter, float* out);
  /// The same for the full-size level, whose filter is (1 2 1) and whose plain row starts at x = -1.
  void (*soften)(const Strips& strips, const float* plain, float* out);
  /// Fits polynomials to the middle one of 2 × radius + 1 rows. `above` is the result for the row before.
  /// `scratch` holds three channels with a margin of the radius.
  void (*fit)(const Strips& strips, const float* const* rows, const FitTaps& taps, const int32_t* above, float* scratch,
              int32_t* out);
  /// Copies a row of coefficients to row `y` of a Lookup.
  void (*fill_lookup)(const Strips& strips, const int32_t* coefficients, int y, Lookup lookup);

  /// Resizes plain rows of u and v into a row of flow.
  void (*stretch)(const Strips& strips, const float* u, const float* v, Sources sources, float* flow);
  /// The weighted sum of `count` rows of `size` values. `out` may be one of them.
  void (*blend)(const float* const* rows, const float* weights, int count, int size, float* out);
  /// Writes the products of a row's equations. Unless `sums` is null, it adds them to `sums` and takes `leaving` away;
  /// `leaving` may be `products`.
  void (*multiply)(const Strips& strips, const EquationRow& row, const float* leaving, float* products, float* sums);
  /// Sums the columns' `sums` along the row and solves for flow. `sums` has a margin of the radius to write in.
  void (*solve)(const Strips& strips, float* sums, int radius, float regulariser, float* flow);
  /// Splits a row of flow into plain rows of Strips::size() values.
  void (*split_flow)(const Strips& strips, const float* flow, float* u, float* v);
};

/// Those that this processor can run, the best first.
const std::vector<Kernels>& supported_kernels();

}  // namespace stillwatch::flow
