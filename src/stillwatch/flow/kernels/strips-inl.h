// Moving values between plain rows and strips.
//
// Highway includes this file once for each instruction set.
#if defined(STILLWATCH_FLOW_STRIPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef STILLWATCH_FLOW_STRIPS_INL_H
#undef STILLWATCH_FLOW_STRIPS_INL_H
#else
#define STILLWATCH_FLOW_STRIPS_INL_H
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "stillwatch/flow/kernels/strips.h"

HWY_BEFORE_NAMESPACE();
namespace stillwatch::flow::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kF32;
constexpr hn::ScalableTag<int32_t> kI32;
constexpr hn::ScalableTag<int16_t> kI16;
constexpr std::ptrdiff_t kLanes = hn::MaxLanes(kF32);
using Floats = hn::Vec<decltype(kF32)>;
using Words = hn::Vec<decltype(kI32)>;
using Halves = hn::Vec<decltype(kI16)>;

HWY_INLINE Halves as_halves(Words words) { return hn::BitCast(kI16, words); }
HWY_INLINE Words as_words(Halves halves) { return hn::BitCast(kI32, halves); }

/// Calls work(i) for groups of `Count` vectors that cover `size` values; the last may overlap the one before. A group's
/// sums do not wait on each other, and working on them in turn keeps the processor's units busy.
template <int Count, class Work>
HWY_INLINE void in_groups(std::ptrdiff_t size, const Work& work) {
  for (std::ptrdiff_t i = 0; i < size; i += Count * kLanes) work(HWY_MIN(i, size - Count * kLanes));
}

/// Asks for `Count` values to be brought into the cache.
template <int Count, class T>
HWY_INLINE void prefetch(const T* values) {
  for (size_t i = 0; i < Count; i += 64 / sizeof(T)) hwy::Prefetch(values + i);
}

template <class T>
struct Quad {
  hn::Vec<hn::ScalableTag<T>> a, b, c, d;
};

/// Transposes the 4×4 values in each 128-bit block.
template <class T>
HWY_INLINE Quad<T> transposed(const Quad<T>& in) {
  const hn::ScalableTag<T> d;
  const hn::ScalableTag<uint64_t> d64;
  const auto ab_low = hn::BitCast(d64, hn::InterleaveLower(d, in.a, in.b));
  const auto ab_high = hn::BitCast(d64, hn::InterleaveUpper(d, in.a, in.b));
  const auto cd_low = hn::BitCast(d64, hn::InterleaveLower(d, in.c, in.d));
  const auto cd_high = hn::BitCast(d64, hn::InterleaveUpper(d, in.c, in.d));
  return {hn::BitCast(d, hn::InterleaveLower(d64, ab_low, cd_low)),
          hn::BitCast(d, hn::InterleaveUpper(d64, ab_low, cd_low)),
          hn::BitCast(d, hn::InterleaveLower(d64, ab_high, cd_high)),
          hn::BitCast(d, hn::InterleaveUpper(d64, ab_high, cd_high))};
}

/// Fills 128-bit block number k from base + Scale × offsets[4k].
template <int Scale, class T, int Block = kLanes / 4 - 1>
HWY_INLINE hn::Vec<hn::ScalableTag<T>> load_blocks(const T* base, const int32_t* offsets) {
  const auto block = hn::LoadU(hn::Full128<T>(), base + std::ptrdiff_t{Scale} * offsets[4 * Block]);
  if constexpr (Block == 0) {
    return hn::ResizeBitCast(hn::ScalableTag<T>(), block);
  } else {
    return hn::InsertBlock<Block>(load_blocks<Scale, T, Block - 1>(base, offsets), block);
  }
}

/// The four values from base + offsets[lane], for each lane. It is several times faster than four gather instructions.
template <class T>
HWY_INLINE Quad<T> gather_quad(const T* base, const int32_t* offsets) {
  return transposed<T>({load_blocks<1>(base, offsets), load_blocks<1>(base, offsets + 1),
                        load_blocks<1>(base, offsets + 2), load_blocks<1>(base, offsets + 3)});
}

template <int Block = 0, class T>
HWY_INLINE void store_blocks(const Quad<T>& blocks, T* out, std::ptrdiff_t stride) {
  const hn::Full128<T> d;
  hn::StoreU(hn::ExtractBlock<Block>(blocks.a), d, out);
  hn::StoreU(hn::ExtractBlock<Block>(blocks.b), d, out + stride);
  hn::StoreU(hn::ExtractBlock<Block>(blocks.c), d, out + 2 * stride);
  hn::StoreU(hn::ExtractBlock<Block>(blocks.d), d, out + 3 * stride);
  if constexpr (Block + 1 < kLanes / 4) store_blocks<Block + 1>(blocks, out + 4 * stride, stride);
}

/// Copies the first `Kept` channels (1 or 2) of a row that has `Channels` to a plain row, where they alternate.
template <int Channels, int Kept, class T>
HWY_INLINE void to_plain(std::ptrdiff_t steps, const T* row, T* plain) {
  in_groups<4 / Kept>(steps * kLanes, [&](std::ptrdiff_t i) HWY_ATTR {
    // The stores are scattered, so the processor does not foresee that the next row follows.
    prefetch<4 * kLanes>(plain + (steps * kLanes + i) * Kept);
    const auto value = [&](int k) HWY_ATTR {
      return hn::Load(hn::ScalableTag<T>(), row + Channels * i + (k / Kept * Channels + k % Kept) * kLanes);
    };
    store_blocks(transposed<T>({value(0), value(1), value(2), value(3)}), plain + size_t(i) / kLanes * Kept,
                 steps * Kept);
  });
}

/// The x of each lane at step 0.
HWY_INLINE Floats strip_starts(const Strips& strips) { return hn::Mul(hn::Iota(kF32, 0), hn::Set(kF32, strips.steps)); }

/// Writes `margin` steps before and after a row, where each strip runs on into its neighbour. These and the padding
/// repeat the edge pixels where they lie outside the image.
template <int Channels>
HWY_INLINE void extend(const Strips& strips, int margin, float* row) {
  constexpr std::ptrdiff_t kStep = Channels * kLanes;
  const std::ptrdiff_t steps = strips.steps;
  const int last_x = strips.width - 1;
  const float* last_pixel = row + last_x % strips.steps * kStep + last_x / strips.steps;
  Floats first[Channels];
  Floats last[Channels];
  for (int c = 0; c < Channels; ++c) {
    first[c] = hn::Set(kF32, row[c * kLanes]);
    last[c] = hn::Set(kF32, last_pixel[c * kLanes]);
  }
  for (std::ptrdiff_t step = HWY_MAX(strips.width - (kLanes - 1) * steps, 0); step < steps; ++step) {
    const auto padding = hn::Gt(strip_starts(strips), hn::Set(kF32, last_x - step));
    float* at = row + step * kStep;
    for (int c = 0; c < Channels; ++c, at += kLanes) {
      hn::Store(hn::IfThenElse(padding, last[c], hn::Load(kF32, at)), kF32, at);
    }
  }
  // Where strips are shorter than the margin, the outer part of the margin is made from the inner part.
  const auto first_lane = hn::FirstN(kF32, 1);
  const auto all_but_last_lane = hn::FirstN(kF32, kLanes - 1);
  for (std::ptrdiff_t k = 0; k < margin; ++k) {
    float* after = row + (steps + k) * kStep;
    float* before = row - (k + 1) * kStep;
    for (int c = 0; c < Channels; ++c, after += kLanes, before += kLanes) {
      const Floats next_strip = hn::Slide1Down(kF32, hn::Load(kF32, after - steps * kStep));
      const Floats previous_strip = hn::Slide1Up(kF32, hn::Load(kF32, before + steps * kStep));
      hn::Store(hn::IfThenElse(all_but_last_lane, next_strip, last[c]), kF32, after);
      hn::Store(hn::IfThenElse(first_lane, first[c], previous_strip), kF32, before);
    }
  }
}

}  // namespace stillwatch::flow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
