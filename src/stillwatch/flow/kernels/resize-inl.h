// The kernels that blur and resize frames, and resize flow.
//
// Highway includes this file once for each instruction set.
#if defined(STILLWATCH_FLOW_RESIZE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef STILLWATCH_FLOW_RESIZE_INL_H
#undef STILLWATCH_FLOW_RESIZE_INL_H
#else
#define STILLWATCH_FLOW_RESIZE_INL_H
#endif

#include "stillwatch/flow/kernels/kernels.h"
#include "stillwatch/flow/kernels/strips-inl.h"

HWY_BEFORE_NAMESPACE();
namespace stillwatch::flow::HWY_NAMESPACE {

HWY_INLINE Floats load_floats(const float* values) { return hn::Load(kF32, values); }
HWY_INLINE Floats load_floats(const uint8_t* bytes) {
  return hn::ConvertTo(kF32, hn::PromoteTo(kI32, hn::LoadU(hn::Rebind<uint8_t, decltype(kF32)>(), bytes)));
}

/// `size` is at least four vectors. The sums stay in registers, four at a time so that they do not wait on each other.
template <class T>
HWY_INLINE void blend_four(const T* const* rows, const float* weights, int count, std::ptrdiff_t x, float* out) {
  Floats weight = hn::Set(kF32, weights[0]);
  Floats sums[4];
  for (int i = 0; i < 4; ++i) sums[i] = hn::Mul(weight, load_floats(rows[0] + x + i * kLanes));
  for (int k = 1; k < count; ++k) {
    weight = hn::Set(kF32, weights[k]);
    for (int i = 0; i < 4; ++i) sums[i] = hn::MulAdd(weight, load_floats(rows[k] + x + i * kLanes), sums[i]);
  }
  for (int i = 0; i < 4; ++i) hn::StoreU(sums[i], kF32, out + x + i * kLanes);
}

inline void blend(const float* const* rows, const float* weights, int count, int size, float* out) {
  std::ptrdiff_t x = 0;
  for (; x + 4 * kLanes <= size; x += 4 * kLanes) blend_four(rows, weights, count, x, out);
  for (; x < size; x += kLanes) {
    Floats sum = hn::Zero(kF32);
    for (int k = 0; k < count; ++k) sum = hn::MulAdd(hn::Set(kF32, weights[k]), load_floats(rows[k] + x), sum);
    hn::Store(sum, kF32, out + x);
  }
}

inline void blend_bytes(const uint8_t* const* rows, const float* weights, int count, int width, float* out) {
  // The caller's rows have no padding, so the last vectors overlap.
  if (width >= 4 * kLanes) {
    for (std::ptrdiff_t x = 0; x < width; x += 4 * kLanes) {
      blend_four(rows, weights, count, HWY_MIN(x, width - 4 * kLanes), out);
    }
    return;
  }
  std::fill_n(out, width, 0.0F);
  for (int k = 0; k < count; ++k) {
    for (int x = 0; x < width; ++x) out[x] += weights[k] * rows[k][x];
  }
}

inline void shrink(const Strips& strips, const float* plain, Sources sources, ShrinkFilter filter, float* out) {
  const std::ptrdiff_t size = strips.size();
  for (int k = 0; k < filter.count; k += 4) {
    Floats taps[4];
    Floats changes[4];
    for (int i = 0; i < 4; ++i) {
      taps[i] = hn::Set(kF32, filter.taps[k + i]);
      changes[i] = hn::Set(kF32, filter.tap_changes[k + i]);
    }
    for (std::ptrdiff_t i = 0; i < size; i += kLanes) {
      const Quad<float> pixels = gather_quad(plain + k, sources.first + i);
      const Floats fraction = hn::Load(kF32, sources.fraction + i);
      Floats sum = k == 0 ? hn::Zero(kF32) : hn::Load(kF32, out + i);
      sum = hn::MulAdd(pixels.a, hn::MulAdd(fraction, changes[0], taps[0]), sum);
      sum = hn::MulAdd(pixels.b, hn::MulAdd(fraction, changes[1], taps[1]), sum);
      sum = hn::MulAdd(pixels.c, hn::MulAdd(fraction, changes[2], taps[2]), sum);
      sum = hn::MulAdd(pixels.d, hn::MulAdd(fraction, changes[3], taps[3]), sum);
      hn::Store(sum, kF32, out + i);
    }
  }
}

inline void stretch(const Strips& strips, const float* u, const float* v, Sources sources, float* flow) {
  const std::ptrdiff_t size = strips.size();
  for (std::ptrdiff_t i = 0; i < size; i += kLanes) {
    const Floats fraction = hn::Load(kF32, sources.fraction + i);
    const Quad<float> us = gather_quad(u, sources.first + i);
    const Quad<float> vs = gather_quad(v, sources.first + i);
    hn::Store(hn::MulAdd(fraction, hn::Sub(us.b, us.a), us.a), kF32, flow + 2 * i);
    hn::Store(hn::MulAdd(fraction, hn::Sub(vs.b, vs.a), vs.a), kF32, flow + 2 * i + kLanes);
  }
}

inline void split_flow(const Strips& strips, const float* flow, float* u, float* v) {
  to_plain<2, 1>(strips.steps, flow, u);
  to_plain<2, 1>(strips.steps, flow + kLanes, v);
}

}  // namespace stillwatch::flow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
