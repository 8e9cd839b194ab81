// The kernels that set up each pixel's equations and solve them over a window. They take the same time whatever the
// flow is.
//
// Highway includes this file once for each instruction set.
#if defined(STILLWATCH_FLOW_EQUATIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef STILLWATCH_FLOW_EQUATIONS_INL_H
#undef STILLWATCH_FLOW_EQUATIONS_INL_H
#else
#define STILLWATCH_FLOW_EQUATIONS_INL_H
#endif

#include <hwy/cache_control.h>

#include "stillwatch/flow/kernels/kernels.h"
#include "stillwatch/flow/kernels/strips-inl.h"

HWY_BEFORE_NAMESPACE();
namespace stillwatch::flow::HWY_NAMESPACE {

constexpr int32_t kOne = 1 << kFractionBits;

/// Where the flow takes a run of pixels. It is short, to stay in the first-level cache.
struct Destinations {
  static constexpr std::ptrdiff_t kSize = 128;
  /// Of the top left one of the four pixels around the destination.
  HWY_ALIGN int32_t offsets[kSize];
  /// The bilinear weights as 16-bit pairs (top, bottom). They add up to kOne, or are 0 outside the image.
  HWY_ALIGN int32_t left[kSize];
  HWY_ALIGN int32_t right[kSize];
};

HWY_INLINE void find_destinations(const Strips& strips, const EquationRow& row, std::ptrdiff_t start,
                                  std::ptrdiff_t count, Destinations& out) {
  const hn::ScalableTag<uint32_t> du;
  const Floats one = hn::Set(kF32, kOne);
  const Words fraction_mask = hn::Set(kI32, kOne - 1);
  const auto x_end = hn::Set(du, (strips.width - 1) * kOne);
  const auto y_end = hn::Set(du, (row.after.height - 1) * kOne);
  const Words stride = hn::Set(kI32, strips.size());
  const Floats y = hn::Set(kF32, row.y * kOne);
  const std::ptrdiff_t first_step = start / kLanes;
  Floats x = hn::Mul(hn::Add(strip_starts(strips), hn::Set(kF32, first_step)), one);
  const float* flow = row.flow + 2 * start;
  for (std::ptrdiff_t i = 0; i < count; i += kLanes, x = hn::Add(x, one)) {
    const Words to_x = hn::ConvertInRangeTo(kI32, hn::MulAdd(hn::Load(kF32, flow + 2 * i), one, x));
    const Words to_y = hn::ConvertInRangeTo(kI32, hn::MulAdd(hn::Load(kF32, flow + 2 * i + kLanes), one, y));
    const auto inside =
        hn::RebindMask(kI32, hn::And(hn::Lt(hn::BitCast(du, to_x), x_end), hn::Lt(hn::BitCast(du, to_y), y_end)));
    const Words offset = hn::MulAdd(hn::ShiftRight<kFractionBits>(to_y), stride, hn::ShiftRight<kFractionBits>(to_x));
    const Words down = hn::And(to_y, fraction_mask);
    const Words vertical =
        hn::IfThenElseZero(inside, hn::Or(hn::ShiftLeft<16>(down), hn::Sub(hn::Set(kI32, kOne), down)));
    const auto across = hn::BitCast(kI16, hn::ShiftLeft<15 - kFractionBits>(hn::And(to_x, fraction_mask)));
    const Words right = hn::BitCast(kI32, hn::MulFixedPoint15(hn::BitCast(kI16, vertical), hn::DupEven(across)));
    hn::Store(hn::IfThenElseZero(inside, offset), kI32, out.offsets + i);
    hn::Store(hn::Sub(vertical, right), kI32, out.left + i);
    hn::Store(right, kI32, out.right + i);
  }
}

/// low × low + high × high, for the 16-bit halves of each word.
HWY_INLINE Words dot(Words a, Words b) {
  return hn::WidenMulPairwiseAdd(kI32, hn::BitCast(kI16, a), hn::BitCast(kI16, b));
}

struct Coefficients {
  Words bx, by, xx, yy, xy;
};

/// The later frame's coefficients at a vector of destinations, times kOne.
HWY_INLINE Coefficients sample(const Lookup& lookup, std::ptrdiff_t stride, const int32_t* offsets, Words left,
                               Words right) {
  // One 128-bit load holds four coefficients of two neighbours. Interleaving it with the one below gives the
  // (top, bottom) pairs that the weights multiply.
  const auto columns = [&](int lane, Words& left_column, Words& right_column) HWY_ATTR {
    const auto top = hn::BitCast(kI16, load_blocks<2>(lookup.pairs, offsets + lane));
    const auto bottom = hn::BitCast(kI16, load_blocks<2>(lookup.pairs + 2 * stride, offsets + lane));
    left_column = hn::BitCast(kI32, hn::InterleaveLower(kI16, top, bottom));
    right_column = hn::BitCast(kI32, hn::InterleaveUpper(kI16, top, bottom));
  };
  Quad<int32_t> l;
  Quad<int32_t> r;
  columns(0, l.a, r.a);
  columns(1, l.b, r.b);
  columns(2, l.c, r.c);
  columns(3, l.d, r.d);
  l = transposed(l);
  r = transposed(r);
  const Quad<int32_t> cross = gather_quad(lookup.cross + stride, offsets);
  const auto mix = [&](Words a, Words b) HWY_ATTR { return hn::Add(dot(a, left), dot(b, right)); };
  return {mix(l.a, r.a), mix(l.b, r.b), mix(l.c, r.c), mix(l.d, r.d), mix(cross.a, cross.b)};
}

template <bool Slide>
HWY_NOINLINE void multiply_row(const Strips& strips, const EquationRow row, const float* leaving, float* products,
                               float* sums) {
  const std::ptrdiff_t size = strips.size();
  const std::ptrdiff_t ahead = HWY_MIN(row.y + 3, row.after.height - 1) * size;
  Destinations to;
  for (std::ptrdiff_t start = 0; start < size; start += Destinations::kSize) {
    const std::ptrdiff_t count = HWY_MIN(size - start, Destinations::kSize);
    find_destinations(strips, row, start, count, to);
    for (std::ptrdiff_t k = 0; k < count; k += kLanes) {
      const std::ptrdiff_t i = start + k;
      // The strips read the lookup in runs that are too short for the processor to foresee.
      for (int line = 0; line < 2 * kLanes; line += 16) hwy::Prefetch(row.after.pairs + 2 * (ahead + i) + line);
      hwy::Prefetch(row.after.cross + ahead + i);
      const Words left = hn::Load(kI32, to.left + k);
      const Words right = hn::Load(kI32, to.right + k);
      const Coefficients after = sample(row.after, size, to.offsets + k, left, right);

      // Outside the image the earlier frame's A stands in for the later one's, so it counts twice.
      const Words low = hn::Set(kI32, kOne);
      const Words high = hn::Set(kI32, kOne << 16);
      const Words a_low = hn::Add(low, hn::IfThenElseZero(hn::Eq(hn::Or(left, right), hn::Zero(kI32)), low));
      const Words a_high = hn::ShiftLeft<16>(a_low);
      const int32_t* before = row.before + kCoefficientWords * i;
      const Words b = hn::Load(kI32, before);
      const Words diagonal = hn::Load(kI32, before + kLanes);
      const Floats xx = hn::ConvertTo(kF32, hn::Add(dot(diagonal, a_low), after.xx));
      const Floats yy = hn::ConvertTo(kF32, hn::Add(dot(diagonal, a_high), after.yy));
      const Floats xy = hn::ConvertTo(kF32, hn::Add(dot(hn::Load(kI32, before + 2 * kLanes), a_high), after.xy));
      const Floats u = hn::Load(kF32, row.flow + 2 * i);
      const Floats v = hn::Load(kF32, row.flow + 2 * i + kLanes);
      const Floats bx = hn::MulAdd(xx, u, hn::MulAdd(xy, v, hn::ConvertTo(kF32, hn::Sub(dot(b, low), after.bx))));
      const Floats by = hn::MulAdd(xy, u, hn::MulAdd(yy, v, hn::ConvertTo(kF32, hn::Sub(dot(b, high), after.by))));

      const auto put = [&](int term, Floats product) HWY_ATTR {
        const std::ptrdiff_t at = kProducts * i + term * kLanes;
        if constexpr (Slide) {
          hn::Store(hn::Add(hn::Load(kF32, sums + at), hn::Sub(product, hn::Load(kF32, leaving + at))), kF32,
                    sums + at);
        }
        hn::Store(product, kF32, products + at);
      };
      const Floats weight = hn::Load(kF32, row.weights + i);
      const Floats weighted_xx = hn::Mul(weight, xx);
      const Floats weighted_yy = hn::Mul(weight, yy);
      const Floats weighted_xy = hn::Mul(weight, xy);
      const Floats xy_squared = hn::Mul(weighted_xy, xy);
      put(0, hn::MulAdd(weighted_xx, xx, xy_squared));
      put(1, hn::MulAdd(weighted_yy, yy, xy_squared));
      put(2, hn::Mul(weighted_xy, hn::Add(xx, yy)));
      put(3, hn::MulAdd(weighted_xx, bx, hn::Mul(weighted_xy, by)));
      put(4, hn::MulAdd(weighted_yy, by, hn::Mul(weighted_xy, bx)));
    }
  }
}

inline void multiply(const Strips& strips, const EquationRow& row, const float* leaving, float* products, float* sums) {
  (sums != nullptr ? multiply_row<true> : multiply_row<false>)(strips, row, leaving, products, sums);
}

inline void solve(const Strips& strips, float* sums, int radius, float regulariser, float* flow) {
  constexpr std::ptrdiff_t kStep = kProducts * kLanes;
  extend<kProducts>(strips, radius, sums);
  const float* leaving = sums - radius * kStep;
  const float* entering = leaving;
  Floats window[kProducts];
  for (Floats& sum : window) sum = hn::Zero(kF32);
  for (; entering <= sums + radius * kStep; entering += kStep) {
    for (int term = 0; term < kProducts; ++term) {
      window[term] = hn::Add(window[term], hn::Load(kF32, entering + term * kLanes));
    }
  }
  const Floats least = hn::Set(kF32, regulariser);
  for (const float* end = flow + 2 * strips.size();; entering += kStep, leaving += kStep) {
    const auto [xx, yy, xy, bx, by] = window;
    // Along a straight edge rounding can make the determinant negative.
    const Floats determinant = hn::Max(hn::NegMulAdd(xy, xy, hn::MulAdd(xx, yy, least)), least);
    const Floats inverse = hn::Div(hn::Set(kF32, 1), determinant);
    hn::Store(hn::Mul(hn::NegMulAdd(xy, by, hn::Mul(yy, bx)), inverse), kF32, flow);
    hn::Store(hn::Mul(hn::NegMulAdd(xy, bx, hn::Mul(xx, by)), inverse), kF32, flow + kLanes);
    flow += 2 * kLanes;
    if (flow == end) break;
    for (int term = 0; term < kProducts; ++term) {
      const Floats change = hn::Sub(hn::Load(kF32, entering + term * kLanes), hn::Load(kF32, leaving + term * kLanes));
      window[term] = hn::Add(window[term], change);
    }
  }
}

}  // namespace stillwatch::flow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
