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
HWY_INLINE Words rounded(Floats value, float factor = 1) {
  const Floats offset = hn::Set(kF32, 0x1.8p23F);
  return hn::BitCast(kI32, factor == 1 ? hn::Add(value, offset) : hn::MulAdd(value, hn::Set(kF32, factor), offset));
}

HWY_INLINE Words join_low_halves(Words low, Words high) {
  return hn::BitCast(kI32, hn::OddEven(hn::BitCast(kI16, hn::ShiftLeft<16>(high)), hn::BitCast(kI16, low)));
}

/// Applies the three filters down the columns. A `Radius` other than 0 is the taps' radius, known to the compiler.
template <int Radius>
HWY_INLINE void filter_down(std::ptrdiff_t size, const float* const* rows, const FitTaps taps,
                            float* HWY_RESTRICT out) {
  const int radius = Radius != 0 ? Radius : taps.radius;
  for (std::ptrdiff_t i = 0; i < size; i += kLanes, out += 3 * kLanes) {
    const Floats centre = hn::Load(kF32, rows[radius] + i);
    Floats smooth = hn::Mul(centre, hn::Set(kF32, taps.smooth[0]));
    Floats slope = hn::Zero(kF32);
    Floats curvature = hn::Mul(centre, hn::Set(kF32, taps.curvature[0]));
    for (int k = 1; k <= radius; ++k) {
      const Floats above = hn::Load(kF32, rows[radius - k] + i);
      const Floats below = hn::Load(kF32, rows[radius + k] + i);
      const Floats sum = hn::Add(below, above);
      smooth = hn::MulAdd(sum, hn::Set(kF32, taps.smooth[k]), smooth);
      slope = hn::MulAdd(hn::Sub(below, above), hn::Set(kF32, taps.slope[k]), slope);
      curvature = hn::MulAdd(sum, hn::Set(kF32, taps.curvature[k]), curvature);
    }
    hn::Store(smooth, kF32, out);
    hn::Store(slope, kF32, out + kLanes);
    hn::Store(curvature, kF32, out + 2 * kLanes);
  }
}

/// Filters filter_down's results along the row, and packs the coefficients.
template <int Radius>
HWY_INLINE void filter_across(std::ptrdiff_t size, const float* HWY_RESTRICT columns, const FitTaps taps,
                              const int32_t* above, int32_t* out) {
  const int radius = Radius != 0 ? Radius : taps.radius;
  for (std::ptrdiff_t i = 0; i < 3 * size; i += 3 * kLanes) {
    const auto at = [&](int step, int channel)
                        HWY_ATTR { return hn::Load(kF32, columns + i + (3 * step + channel) * kLanes); };
    Floats bx = hn::Zero(kF32);
    Floats by = hn::Mul(at(0, 1), hn::Set(kF32, taps.smooth[0]));
    Floats xx = hn::Mul(at(0, 0), hn::Set(kF32, taps.curvature[0]));
    Floats yy = hn::Mul(at(0, 2), hn::Set(kF32, taps.smooth[0]));
    Floats xy = hn::Zero(kF32);
    for (int k = 1; k <= radius; ++k) {
      const Floats smooth = hn::Set(kF32, taps.smooth[k]);
      const Floats slope = hn::Set(kF32, taps.slope[k]);
      bx = hn::MulAdd(hn::Sub(at(k, 0), at(-k, 0)), slope, bx);
      xx = hn::MulAdd(hn::Add(at(k, 0), at(-k, 0)), hn::Set(kF32, taps.curvature[k]), xx);
      by = hn::MulAdd(hn::Add(at(k, 1), at(-k, 1)), smooth, by);
      xy = hn::MulAdd(hn::Sub(at(k, 1), at(-k, 1)), slope, xy);
      yy = hn::MulAdd(hn::Add(at(k, 2), at(-k, 2)), smooth, yy);
    }
    const Words xy_above = hn::ShiftRight<16>(hn::Load(kI32, above + i + 2 * kLanes));
    hn::Store(join_low_halves(rounded(bx), rounded(by)), kI32, out + i);
    hn::Store(join_low_halves(rounded(xx), rounded(yy)), kI32, out + i + kLanes);
    hn::Store(join_low_halves(xy_above, rounded(xy, 0.5F)), kI32, out + i + 2 * kLanes);
  }
}

template <int Radius>
HWY_NOINLINE void fit_with(const Strips& strips, const float* const* rows, const FitTaps& taps, const int32_t* above,
                           float* scratch, int32_t* out) {
  float* columns = scratch + 3 * kLanes * taps.radius;
  filter_down<Radius>(strips.size(), rows, taps, columns);
  extend<3>(strips, taps.radius, columns);
  filter_across<Radius>(strips.size(), columns, taps, above, out);
}

inline void fit(const Strips& strips, const float* const* rows, const FitTaps& taps, const int32_t* above,
                float* scratch, int32_t* out) {
  const auto unrolled = taps.radius == 3 ? fit_with<3> : taps.radius == 5 ? fit_with<5> : fit_with<0>;
  unrolled(strips, rows, taps, above, scratch, out);
}

inline void fill_lookup(const Strips& strips, const int32_t* coefficients, int y, Lookup lookup) {
  const std::ptrdiff_t start = std::ptrdiff_t{y} * strips.size();
  to_plain<kCoefficientWords, 2>(strips.steps, coefficients, lookup.pairs + 2 * start);
  to_plain<kCoefficientWords, 1>(strips.steps, coefficients + 2 * kLanes, lookup.cross + start);
}

}  // namespace stillwatch::flow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
