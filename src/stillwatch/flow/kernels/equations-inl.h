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

#include "stillwatch/flow/kernels/kernels.h"
#include "stillwatch/flow/kernels/strips-inl.h"

HWY_BEFORE_NAMESPACE();
namespace stillwatch::flow::HWY_NAMESPACE {

/// Where the flow takes a run of pixels. The run is short, so that its steps share data in the first-level cache.
struct Destinations {
  static constexpr std::ptrdiff_t kSize = 16 * kLanes;
  /// Of the top left one of the four pixels around the destination.
  HWY_ALIGN int32_t offsets[kSize];
  /// The bilinear weights as 16-bit pairs (top, bottom). They are 0 outside the image.
  HWY_ALIGN int32_t left[kSize];
  HWY_ALIGN int32_t right[kSize];
};

static HWY_NOINLINE void find_destinations(const Strips& strips, const EquationRow& row, std::ptrdiff_t start,
                                           std::ptrdiff_t count, Destinations& out) {
  // A single row or column has no pixels to lie between.
  if (strips.width == 1 || row.lookup.height == 1) {
    out = {};
    return;
  }
  const hn::ScalableTag<uint16_t> du;
  const auto unsigned_halves = [&](Words words) HWY_ATTR { return hn::BitCast(du, words); };
  // Positions have the whole pixels in their high half and the fraction in their low half.
  const Floats pixel = hn::Set(kF32, 1 << 16);
  const Floats y = hn::Set(kF32, row.y << 16);
  const std::ptrdiff_t step = start / kLanes;
  Floats x = hn::Mul(hn::Add(strip_starts(strips), hn::Set(kF32, step)), pixel);
  const auto last_corner = unsigned_halves(hn::Set(kI32, (row.lookup.height - 2) << 16 | (strips.width - 2)));
  const Halves strides = as_halves(hn::Set(kI32, strips.size() << 16 | 1));
  const float* flow = row.flow + 2 * start;
  for (std::ptrdiff_t i = 0; i < count; i += kLanes, x = hn::Add(x, pixel)) {
    const Words to_x = hn::ConvertInRangeTo(kI32, hn::MulAdd(hn::Load(kF32, flow + 2 * i), pixel, x));
    const Words to_y = hn::ConvertInRangeTo(kI32, hn::MulAdd(hn::Load(kF32, flow + 2 * i + kLanes), pixel, y));
    const Words corner = as_words(hn::OddEven(as_halves(to_y), as_halves(hn::ShiftRight<16>(to_x))));
    const Words clamped = hn::BitCast(kI32, hn::Min(unsigned_halves(corner), last_corner));
    const Words down = hn::BitCast(kI32, hn::ShiftRight<2>(hn::DupEven(unsigned_halves(to_y))));
    const Halves across = hn::BitCast(kI16, hn::ShiftRight<1>(hn::DupEven(unsigned_halves(to_x))));
    // The unit weight is all ones, so XOR subtracts from it.
    const Words vertical = hn::IfThenElseZero(hn::Eq(corner, clamped), hn::Xor(down, hn::Set(kI32, kUnitWeight)));
    const Words right = as_words(hn::MulFixedPoint15(as_halves(vertical), across));
    hn::Store(hn::WidenMulPairwiseAdd(kI32, as_halves(clamped), strides), kI32, out.offsets + i);
    hn::Store(hn::Sub(vertical, right), kI32, out.left + i);
    hn::Store(right, kI32, out.right + i);
  }
}

/// low × low + high × high, for the halves of each word.
HWY_INLINE Words dot(Words a, Words b) { return hn::WidenMulPairwiseAdd(kI32, as_halves(a), as_halves(b)); }

/// The coefficients in the order of their words.
enum Coefficient { kBx, kXx, kBy, kXy, kYy, kCoefficients };

/// Takes the coefficients out of their words, times `b_weight` or `a_weight`, which is given in the high half.
HWY_INLINE void unpack(const int32_t* words, Words b_weight, Words a_weight, Words* out) {
  out[kBx] = dot(hn::Load(kI32, words), b_weight);
  out[kXx] = dot(hn::Load(kI32, words), a_weight);
  out[kBy] = dot(hn::Load(kI32, words + kLanes), b_weight);
  out[kXy] = dot(hn::Load(kI32, words + kLanes), a_weight);
  out[kYy] = dot(hn::Load(kI32, words + 2 * kLanes), a_weight);
}

/// The rows of a Lookup that an offset of 0 stands for.
struct LookupRows {
  const int32_t* top;
  const int32_t* bottom;
  const int32_t* fifths;
};

/// Gives the later frame's coefficients at a vector of destinations, times kUnitWeight.
HWY_INLINE void sample(const LookupRows& rows, const int32_t* offsets, Words left, Words right, Words* out) {
  // One 128-bit load holds four coefficients of two neighbours. Interleaving it with the one below gives the
  // (top, bottom) pairs that the weights multiply.
  const auto columns = [&](int lane, Words& left_column, Words& right_column) HWY_ATTR {
    const Halves top = as_halves(load_blocks<2>(rows.top, offsets + lane));
    const Halves bottom = as_halves(load_blocks<2>(rows.bottom, offsets + lane));
    left_column = as_words(hn::InterleaveLower(kI16, top, bottom));
    right_column = as_words(hn::InterleaveUpper(kI16, top, bottom));
  };
  const auto mix = [&](Words a, Words b) HWY_ATTR { return hn::Add(dot(a, left), dot(b, right)); };
  const Quad<int32_t> fifths = gather_quad(rows.fifths, offsets);
  out[4] = mix(fifths.a, fifths.b);
  Quad<int32_t> l;
  Quad<int32_t> r;
  columns(0, l.a, r.a);
  columns(1, l.b, r.b);
  columns(2, l.c, r.c);
  columns(3, l.d, r.d);
  l = transposed(l);
  r = transposed(r);
  out[0] = mix(l.a, r.a);
  out[1] = mix(l.b, r.b);
  out[2] = mix(l.c, r.c);
  out[3] = mix(l.d, r.d);
}

/// Gives A and b₀ - b₁, times 2 × kUnitWeight. Outside the image, where `after` is 0, the earlier frame's A counts
/// twice.
HWY_INLINE void combine(const int32_t* before, const Words* after, hn::Mask<decltype(kI32)> outside, Floats* out) {
  const Words high = hn::Set(kI32, kUnitWeight << 16);
  Words own[kCoefficients];
  unpack(before, hn::Set(kI32, kUnitWeight), hn::Add(high, hn::IfThenElseZero(outside, high)), own);
  for (int c = 0; c < kCoefficients; ++c) {
    out[c] = hn::ConvertTo(kF32, c == kBx || c == kBy ? hn::Sub(own[c], after[c]) : hn::Add(own[c], after[c]));
  }
}

/// Where a row's products go. With `Slide` they also enter the sums down the columns.
template <bool Slide>
struct ProductRow {
  const float* weights;
  const float* leaving;
  float* products;
  float* sums;

  /// Multiplies out A·d = Δb for the vector of pixels at index `i`.
  HWY_INLINE void put(std::ptrdiff_t i, const Floats* equation) const {
    const Floats weight = hn::Load(kF32, weights + i);
    const Floats xx = hn::Mul(weight, equation[kXx]);
    const Floats yy = hn::Mul(weight, equation[kYy]);
    const Floats xy = hn::Mul(weight, equation[kXy]);
    const Floats xy_squared = hn::Mul(xy, equation[kXy]);
    const Floats terms[] = {hn::MulAdd(xx, equation[kXx], xy_squared), hn::MulAdd(yy, equation[kYy], xy_squared),
                            hn::Mul(xy, hn::Add(equation[kXx], equation[kYy])),
                            hn::MulAdd(xx, equation[kBx], hn::Mul(xy, equation[kBy])),
                            hn::MulAdd(yy, equation[kBy], hn::Mul(xy, equation[kBx]))};
    for (int term = 0; term < kProducts; ++term) {
      const std::ptrdiff_t at = kProducts * i + term * kLanes;
      if constexpr (Slide) {
        const Floats change = hn::Sub(terms[term], hn::Load(kF32, leaving + at));
        hn::Store(hn::Add(hn::Load(kF32, sums + at), change), kF32, sums + at);
      }
      hn::Store(terms[term], kF32, products + at);
    }
  }
};

/// Makes the equations of a run of pixels, without the flow's part. Not inlined, so that its pointers stay in
/// registers.
static HWY_NOINLINE void look_up(const LookupRows rows, const Destinations& to, const int32_t* before,
                                 std::ptrdiff_t count, Floats* equations) {
  for (std::ptrdiff_t i = 0; i < count; i += kLanes, equations += kCoefficients) {
    const Words left = hn::Load(kI32, to.left + i);
    const Words right = hn::Load(kI32, to.right + i);
    Words after[kCoefficients];
    sample(rows, to.offsets + i, left, right, after);
    combine(before + kCoefficientWords * i, after, hn::Eq(hn::Or(left, right), hn::Zero(kI32)), equations);
  }
}

/// Three short loops are faster than one long one, whose chain of dependent steps outgrows the processor's window.
template <bool Slide>
HWY_NOINLINE void multiply_moved(const Strips& strips, const EquationRow row, const ProductRow<Slide> out) {
  const std::ptrdiff_t size = strips.size();
  const LookupRows rows{row.lookup.quads, row.lookup.quads + 2 * size, row.lookup.fifths + size};
  const std::ptrdiff_t ahead = HWY_MIN(row.y + 3, row.lookup.height - 1) * size;
  Destinations to;
  Floats equations[Destinations::kSize / kLanes * kCoefficients];
  for (std::ptrdiff_t start = 0; start < size; start += Destinations::kSize) {
    const std::ptrdiff_t count = HWY_MIN(size - start, Destinations::kSize);
    find_destinations(strips, row, start, count, to);
    look_up(rows, to, row.before + kCoefficientWords * start, count, equations);
    const Floats* given = equations;
    for (std::ptrdiff_t i = start; i < start + count; i += kLanes, given += kCoefficients) {
      // The strips read the lookup in pieces that are too short for the processor to foresee.
      prefetch<2 * kLanes>(row.lookup.quads + 2 * (ahead + i));
      prefetch<kLanes>(row.lookup.fifths + ahead + i);
      const Floats u = hn::Load(kF32, row.flow + 2 * i);
      const Floats v = hn::Load(kF32, row.flow + 2 * i + kLanes);
      const Floats equation[] = {hn::MulAdd(given[kXx], u, hn::MulAdd(given[kXy], v, given[kBx])), given[kXx],
                                 hn::MulAdd(given[kYy], v, hn::MulAdd(given[kXy], u, given[kBy])), given[kXy],
                                 given[kYy]};
      out.put(i, equation);
    }
  }
}

/// With no flow yet, each pixel meets itself. The last row and column have no neighbours, so they count as outside.
template <bool Slide>
HWY_NOINLINE void multiply_unmoved(const Strips& strips, const EquationRow row, const ProductRow<Slide> out) {
  const Floats end = hn::Set(kF32, row.y + 1 < row.lookup.height ? strips.width - 1 : 0);
  Floats x = strip_starts(strips);
  for (std::ptrdiff_t i = 0, size = strips.size(); i < size; i += kLanes, x = hn::Add(x, hn::Set(kF32, 1))) {
    const auto outside = hn::RebindMask(kI32, hn::Ge(x, end));
    Words after[kCoefficients];
    const Words weight = hn::IfThenZeroElse(outside, hn::Set(kI32, kUnitWeight));
    unpack(row.after + kCoefficientWords * i, weight, hn::ShiftLeft<16>(weight), after);
    Floats equation[kCoefficients];
    combine(row.before + kCoefficientWords * i, after, outside, equation);
    out.put(i, equation);
  }
}

inline void multiply(const Strips& strips, const EquationRow& row, const float* leaving, float* products, float* sums) {
  const auto into = [&](auto out) HWY_ATTR {
    row.flow != nullptr ? multiply_moved(strips, row, out) : multiply_unmoved(strips, row, out);
  };
  sums != nullptr ? into(ProductRow<true>{row.weights, leaving, products, sums})
                  : into(ProductRow<false>{row.weights, products, products, products});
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
