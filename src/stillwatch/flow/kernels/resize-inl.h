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

template <int Count, class T>
HWY_INLINE void blend_group(const T* const* rows, const float* weights, int count, std::ptrdiff_t i, float* out) {
  Floats sums[Count];
  for (int j = 0; j < Count; ++j) sums[j] = hn::Mul(hn::Set(kF32, weights[0]), load_floats(rows[0] + i + j * kLanes));
  for (int k = 1; k < count; ++k) {
    for (int j = 0; j < Count; ++j) {
      sums[j] = hn::MulAdd(hn::Set(kF32, weights[k]), load_floats(rows[k] + i + j * kLanes), sums[j]);
    }
  }
  for (int j = 0; j < Count; ++j) hn::StoreU(sums[j], kF32, out + i + j * kLanes);
}

inline void blend(const float* const* rows, const float* weights, int count, int size, float* out) {
  std::ptrdiff_t i = 0;
  for (; i + 8 * kLanes <= size; i += 8 * kLanes) blend_group<8>(rows, weights, count, i, out);
  for (; i < size; i += kLanes) blend_group<1>(rows, weights, count, i, out);
}

inline void blend_bytes(const uint8_t* const* rows, const float* weights, int count, int width, float* out) {
  if (width >= 8 * kLanes) {
    return in_groups<8>(width, [&](std::ptrdiff_t x) HWY_ATTR { blend_group<8>(rows, weights, count, x, out); });
  }
  if (width >= 2 * kLanes) {
    return in_groups<2>(width, [&](std::ptrdiff_t x) HWY_ATTR { blend_group<2>(rows, weights, count, x, out); });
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

inline void soften(const Strips& strips, const float* plain, float* out) {
  HWY_ALIGN int32_t starts[kLanes];
  hn::Store(hn::ConvertTo(kI32, strip_starts(strips)), kI32, starts);
  // Each round transposes four new pixels of every strip, and carries the last two over to the next.
  const Quad<float> head = gather_quad(plain, starts);
  Floats pair = hn::Add(head.a, head.b);
  Floats last = head.b;
  for (std::ptrdiff_t step = 0, steps = strips.steps; step < steps; step += 4) {
    const Quad<float> pixels = gather_quad(plain + step + 2, starts);
    const Floats pairs[] = {pair, hn::Add(last, pixels.a), hn::Add(pixels.a, pixels.b), hn::Add(pixels.b, pixels.c),
                            hn::Add(pixels.c, pixels.d)};
    for (int j = 0; j < 4 && step + j < steps; ++j) {
      hn::Store(hn::Add(pairs[j], pairs[j + 1]), kF32, out + (step + j) * kLanes);
    }
    pair = pairs[4];
    last = pixels.d;
  }
  extend<1>(strips, 0, out);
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
