// The kernels that fit a polynomial around each pixel.
//
// Highway includes this file once for each instruction set.
#if defined(STILLWATCH_FLOW_FIT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef STILLWATCH_FLOW_FIT_INL_H
#undef STILLWATCH_FLOW_FIT_INL_H
#else
#define STILLWATCH_FLOW_FIT_INL_H
#endif

#include "stillwatch/flow/kernels/kernels.h"
#include "stillwatch/flow/kernels/strips-inl.h"

HWY_BEFORE_NAMESPACE();
namespace stillwatch::flow::HWY_NAMESPACE {

/// Rounds to an integer in the low half of each word: adding 1.5 × 2²³ leaves a float no bits for a fraction.
HWY_INLINE Words rounded(Floats value) { return hn::BitCast(kI32, hn::Add(value, hn::Set(kF32, 0x1.8p23F))); }
HWY_INLINE Words rounded_half(Floats value) {
  return hn::BitCast(kI32, hn::MulAdd(value, hn::Set(kF32, 0.5F), hn::Set(kF32, 0x1.8p23F)));
}

HWY_INLINE Words join_low_halves(Words low, Words high) {
  return as_words(hn::OddEven(as_halves(hn::ShiftLeft<16>(high)), as_halves(low)));
}

/// Applies the three filters down the columns, giving three channels.
HWY_INLINE void filter_down(std::ptrdiff_t size, const float* const* rows, const FitTaps& taps, float* out) {
  constexpr int kGroup = 3;
  const float* const* centre = rows + taps.radius;
  in_groups<kGroup>(size, [&](std::ptrdiff_t i) HWY_ATTR {
    Floats smooth[kGroup];
    Floats slope[kGroup];
    Floats curvature[kGroup];
    for (int j = 0; j < kGroup; ++j) {
      const Floats pixel = hn::Load(kF32, *centre + i + j * kLanes);
      smooth[j] = hn::Mul(pixel, hn::Set(kF32, taps.smooth[0]));
      slope[j] = hn::Zero(kF32);
      curvature[j] = hn::Mul(pixel, hn::Set(kF32, taps.curvature[0]));
    }
    for (std::ptrdiff_t k = 1; k <= taps.radius; ++k) {
      for (int j = 0; j < kGroup; ++j) {
        const Floats above = hn::Load(kF32, centre[-k] + i + j * kLanes);
        const Floats below = hn::Load(kF32, centre[k] + i + j * kLanes);
        const Floats sum = hn::Add(below, above);
        slope[j] = hn::MulAdd(hn::Sub(below, above), hn::Set(kF32, taps.slope[k]), slope[j]);
        smooth[j] = hn::MulAdd(sum, hn::Set(kF32, taps.smooth[k]), smooth[j]);
        curvature[j] = hn::MulAdd(sum, hn::Set(kF32, taps.curvature[k]), curvature[j]);
      }
    }
    for (int j = 0; j < kGroup; ++j) {
      float* step = out + 3 * (i + j * kLanes);
      hn::Store(smooth[j], kF32, step);
      hn::Store(slope[j], kF32, step + kLanes);
      hn::Store(curvature[j], kF32, step + 2 * kLanes);
    }
  });
}

/// Applies an even filter and the slope along one of those channels. `word(even, slope, index)` packs the results.
template <class Word>
HWY_INLINE void filter_across(std::ptrdiff_t size, const float* channel, const float* even_taps, const FitTaps& taps,
                              int32_t* out, const Word& word) {
  constexpr int kGroup = 4;
  constexpr std::ptrdiff_t kStep = 3 * kLanes;
  in_groups<kGroup>(size, [&](std::ptrdiff_t i) HWY_ATTR {
    const float* centre = channel + 3 * i;
    Floats even[kGroup];
    Floats slope[kGroup];
    for (int j = 0; j < kGroup; ++j) {
      even[j] = hn::Mul(hn::Load(kF32, centre + j * kStep), hn::Set(kF32, even_taps[0]));
      slope[j] = hn::Zero(kF32);
    }
    for (std::ptrdiff_t k = 1; k <= taps.radius; ++k) {
      for (int j = 0; j < kGroup; ++j) {
        const Floats left = hn::Load(kF32, centre + (j - k) * kStep);
        const Floats right = hn::Load(kF32, centre + (j + k) * kStep);
        even[j] = hn::MulAdd(hn::Add(right, left), hn::Set(kF32, even_taps[k]), even[j]);
        slope[j] = hn::MulAdd(hn::Sub(right, left), hn::Set(kF32, taps.slope[k]), slope[j]);
      }
    }
    for (int j = 0; j < kGroup; ++j) {
      const std::ptrdiff_t index = 3 * i + j * kStep;
      hn::Store(word(even[j], slope[j], index), kI32, out + index);
    }
  });
}

/// A `Radius` other than 0 lets the compiler unroll the taps.
template <int Radius>
HWY_NOINLINE HWY_FLATTEN void fit_with(const Strips& strips, const float* const* rows, FitTaps taps,
                                       const int32_t* above, float* scratch, int32_t* out) {
  if (Radius != 0) taps.radius = Radius;
  const std::ptrdiff_t size = strips.size();
  float* columns = scratch + 3 * kLanes * taps.radius;
  filter_down(size, rows, taps, columns);
  extend<3>(strips, taps.radius, columns);
  filter_across(size, columns, taps.curvature, taps, out, [](Floats xx, Floats bx, std::ptrdiff_t /*index*/) HWY_ATTR {
    return join_low_halves(rounded(bx), rounded(xx));
  });
  filter_across(size, columns + kLanes, taps.smooth, taps, out + kLanes,
                [](Floats by, Floats xy, std::ptrdiff_t /*index*/)
                    HWY_ATTR { return join_low_halves(rounded(by), rounded_half(xy)); });
  filter_across(size, columns + 2 * kLanes, taps.smooth, taps, out + 2 * kLanes,
                [&](Floats yy, Floats /*slope*/, std::ptrdiff_t index) HWY_ATTR {
                  return join_low_halves(hn::ShiftRight<16>(hn::Load(kI32, above + 2 * kLanes + index)), rounded(yy));
                });
}

inline void fit(const Strips& strips, const float* const* rows, const FitTaps& taps, const int32_t* above,
                float* scratch, int32_t* out) {
  const auto unrolled = taps.radius == 3 ? fit_with<3> : taps.radius == 5 ? fit_with<5> : fit_with<0>;
  unrolled(strips, rows, taps, above, scratch, out);
}

inline void fill_lookup(const Strips& strips, const int32_t* coefficients, int y, Lookup lookup) {
  const std::ptrdiff_t start = std::ptrdiff_t{y} * strips.size();
  to_plain<kCoefficientWords, 2>(strips.steps, coefficients, lookup.quads + 2 * start);
  to_plain<kCoefficientWords, 1>(strips.steps, coefficients + 2 * kLanes, lookup.fifths + start);
}

}  // namespace stillwatch::flow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
