#include "stillwatch/nets/int8/kernels.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stillwatch/nets/int8/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stillwatch::nets::int8::HWY_NAMESPACE {
namespace {

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kStepBytes = 4 * kPanelOutputs;

constexpr hn::ScalableTag<int32_t> d32;
constexpr hn::ScalableTag<float> df;
constexpr hn::Repartition<int16_t, decltype(d32)> d16;
constexpr hn::Repartition<int8_t, decltype(d32)> di8;
constexpr hn::Repartition<uint8_t, decltype(d32)> du8;
constexpr int kLanes = hn::MaxLanes(d32);

/// The sums of a tile's rows for one block of outputs.
struct HWY_ALIGN Sums {
  int32_t rows[kTileRows][kBlockOutputs];
};

HWY_INLINE hn::Vec<decltype(du8)> four_levels(const uint8_t* levels) {
  int32_t word = 0;
  std::memcpy(&word, levels, sizeof word);
  return hn::BitCast(du8, hn::Set(d32, word));
}

/// Keeps the compiler from regrouping a chain of sums, which would spill the tile from the registers.
template <class V>
HWY_INLINE void pin(V& sum) {
  asm volatile("" : "+v"(sum.raw));
}

/// Where a tile's operands are. `left` and `right` are the weights of its two vectors.
struct Tile {
  const uint8_t* levels;
  size_t stride;
  const int8_t* left;
  const int8_t* right;
};

/// One block of depth, summed in 16 bits, and then stored in `sums` or added to them.
template <bool first>
HWY_INLINE void sum_pairs(Tile& tile, Sums& sums, int column) {
  asm volatile("" ::: "memory");  // There are no registers for anything to be kept from an earlier block.
  hn::Vec<decltype(d16)> narrow[kTileRows][2];
  HWY_UNROLL(4)
  for (int step = 0; step < kBlockDepth / 4; ++step, tile.left += kStepBytes, tile.right += kStepBytes) {
    const hn::Vec<decltype(di8)> weights[2] = {hn::LoadU(di8, tile.left), hn::LoadU(di8, tile.right)};
    HWY_UNROLL(6)
    for (int r = 0; r < kTileRows; ++r) {
      const auto inputs = four_levels(tile.levels + r * tile.stride + 4 * step);
      HWY_UNROLL(2)
      for (int v = 0; v < 2; ++v) {
        const auto pairs = hn::SatWidenMulPairwiseAdd(d16, inputs, weights[v]);
        narrow[r][v] = step == 0 ? pairs : hn::Add(narrow[r][v], pairs);
        pin(narrow[r][v]);
      }
    }
  }
  HWY_UNROLL(6)
  for (int r = 0; r < kTileRows; ++r) {
    HWY_UNROLL(2)
    for (int v = 0; v < 2; ++v) {
      int32_t* wide = sums.rows[r] + column + v * kLanes;
      const auto widened = hn::WidenMulPairwiseAdd(d32, narrow[r][v], hn::Set(d16, 1));
      hn::Store(first ? widened : hn::Add(hn::Load(d32, wide), widened), d32, wide);
    }
  }
  tile.levels += kBlockDepth;
}

/// Fills two vectors' worth of `sums`, from output `column` on.
HWY_INLINE void sum_tile_in_pairs(Tile& tile, int depth, Sums& sums, int column) {
  sum_pairs<true>(tile, sums, column);
  for (int done = kBlockDepth; done < depth; done += kBlockDepth) sum_pairs<false>(tile, sums, column);
}

/// The same with VNNI, which sums four products into 32 bits at once.
HWY_INLINE void sum_tile_in_quads(Tile& tile, int depth, Sums& sums, int column) {
  hn::Vec<decltype(d32)> wide[kTileRows][2];
  HWY_UNROLL(6)
  for (auto& row : wide) row[0] = row[1] = hn::Zero(d32);
  for (int done = 0; done < depth; done += 4, tile.left += kStepBytes, tile.right += kStepBytes) {
    const hn::Vec<decltype(di8)> weights[2] = {hn::LoadU(di8, tile.left), hn::LoadU(di8, tile.right)};
    HWY_UNROLL(6)
    for (int r = 0; r < kTileRows; ++r) {
      const auto inputs = four_levels(tile.levels + r * tile.stride + done);
      HWY_UNROLL(2)
      for (int v = 0; v < 2; ++v) wide[r][v] = hn::SumOfMulQuadAccumulate(d32, inputs, weights[v], wide[r][v]);
    }
  }
  HWY_UNROLL(6)
  for (int r = 0; r < kTileRows; ++r) {
    HWY_UNROLL(2)
    for (int v = 0; v < 2; ++v) hn::Store(wide[r][v], d32, sums.rows[r] + column + v * kLanes);
  }
}

HWY_NOINLINE void sum_block(const uint8_t* levels, size_t stride, const int8_t* weights, int depth, Sums& sums) {
  const auto weights_of = [&](int column) {
    return weights + static_cast<size_t>(column - column % kPanelOutputs) * depth + 4 * (column % kPanelOutputs);
  };
  for (int column = 0; column < kBlockOutputs; column += 2 * kLanes) {
    Tile tile{levels, stride, weights_of(column), weights_of(column + kLanes)};
    if constexpr (HWY_TARGET <= HWY_AVX3_DL) {
      sum_tile_in_quads(tile, depth, sums, column);
    } else {
      sum_tile_in_pairs(tile, depth, sums, column);
    }
  }
}

/// The input levels of a task, a row for each row of output, in memory that each thread keeps from task to task.
struct Levels {
  // The padding keeps rows out of each other's sets in the cache.
  Levels(int rows, int depth) : stride(depth + 64) {
    thread_local std::vector<uint8_t> memory;
    memory.resize(std::max(memory.size(), (rows + kTileRows) * stride));
    data = memory.data();
  }
  uint8_t* row(int index) const { return data + index * stride; }

  size_t stride;
  uint8_t* data;
};

/// Calls finish(row, first output, sums) with the block of sums for each row and each block of outputs. Levels past a
/// row's end meet zero weights, and the sums of rows past `count` are dropped, so neither needs clearing.
template <class Finish>
HWY_INLINE void for_each_block(const Levels& levels, int count, const PackedFilters& filters, const Finish& finish) {
  Sums sums;
  for (int output = 0; output < filters.outputs; output += kBlockOutputs) {
    const int8_t* weights = filters.weights + static_cast<size_t>(output) * filters.depth;
    for (int top = 0; top < count; top += kTileRows) {
      sum_block(levels.row(top), levels.stride, weights, filters.depth, sums);
      for (int r = 0; r < std::min(kTileRows, count - top); ++r) finish(top + r, output, sums.rows[r]);
    }
  }
}

/// Four vectors of floats as one of bytes, rounded down and saturated.
template <class Compute>
HWY_INLINE void store_levels(uint8_t* out, const Compute& compute) {
  const auto words = [&](int v) HWY_ATTR {
    return hn::OrderedDemote2To(d16, hn::ConvertInRangeTo(d32, compute(v * kLanes)),
                                hn::ConvertInRangeTo(d32, compute((v + 1) * kLanes)));
  };
  hn::StoreU(hn::OrderedDemote2To(du8, words(0), words(2)), du8, out);
}

/// Copies what the filters cover when their corner is at `left`, `top` of a picture.
HWY_INLINE void gather_patch(const Convolution& job, const uint8_t* picture, int left, int top, uint8_t* out) {
  constexpr size_t kChunk = hn::MaxLanes(du8);
  const size_t channels = job.channels;
  const size_t picture_row = job.width * channels;
  const size_t patch_row = job.side * channels;
  if (top >= 0 && top + job.side < job.height && left >= 0 && left + job.side <= job.width && picture_row >= kChunk) {
    // Whole vectors run on into the picture's next row, and into a place that is written next or is padding.
    const uint8_t* from = picture + top * picture_row + left * channels;
    for (int y = 0; y < job.side; ++y, from += picture_row, out += patch_row) {
      for (size_t i = 0; i < patch_row; i += kChunk) hn::StoreU(hn::LoadU(du8, from + i), du8, out + i);
    }
    return;
  }
  std::memset(out, job.zero, patch_row * job.side);
  const int begin = std::max(left, 0);
  const int end = std::min(left + job.side, job.width);
  for (int y = std::max(top, 0); y < std::min(top + job.side, job.height); ++y) {
    std::memcpy(out + (y - top) * patch_row + (begin - left) * channels, picture + y * picture_row + begin * channels,
                (end - begin) * channels);
  }
}

/// `job` is a copy, so that the compiler knows that writing bytes leaves it unchanged.
void gather_patches(const Convolution job, int first, int count, const Levels levels) {
  const int columns = job.output_side(job.width);
  const int rows = job.output_side(job.height);
  for (int i = 0; i < count;) {
    const auto [line, column] = std::div(first + i, columns);
    const uint8_t* picture = job.input + static_cast<size_t>(line / rows) * job.height * job.width * job.channels;
    const int top = line % rows * job.stride - job.side / 2;
    for (int x = column; x < columns && i < count; ++x, ++i) {
      gather_patch(job, picture, x * job.stride - job.side / 2, top, levels.row(i));
    }
  }
}

HWY_INLINE void requantise(const int32_t* sums, const float* scales, const float* bias, const uint8_t* residual,
                           float residual_scale, uint8_t* out) {
  for (int first = 0; first < kBlockOutputs; first += 4 * kLanes) {
    store_levels(out + first, [&](int offset) HWY_ATTR {
      const int i = first + offset;
      const auto value =
          hn::MulAdd(hn::ConvertTo(df, hn::Load(d32, sums + i)), hn::LoadU(df, scales + i), hn::LoadU(df, bias + i));
      if (residual == nullptr) return value;
      const auto added = hn::PromoteTo(d32, hn::LoadU(hn::Rebind<uint8_t, decltype(d32)>(), residual + i));
      return hn::MulAdd(hn::ConvertTo(df, added), hn::Set(df, residual_scale), value);
    });
  }
}

void convolve_rows(const Convolution& job, const PackedFilters& filters, int first, int count) {
  const Levels levels(count, filters.depth);
  gather_patches(job, first, count, levels);
  for_each_block(levels, count, filters, [job, filters, first](int row, int output, const int32_t* sums) HWY_ATTR {
    const size_t at = static_cast<size_t>(first + row) * filters.outputs + output;
    const uint8_t* residual = job.residual == nullptr ? nullptr : job.residual + at;
    const int width = filters.outputs - output;
    if (width >= kBlockOutputs) {
      requantise(sums, filters.scales + output, filters.bias + output, residual, job.residual_scale, job.output + at);
      return;
    }
    uint8_t part[kBlockOutputs] = {};
    if (residual != nullptr) residual = static_cast<uint8_t*>(std::memcpy(part, residual, width));
    requantise(sums, filters.scales + output, filters.bias + output, residual, job.residual_scale, part);
    std::memcpy(job.output + at, part, width);
  });
}

/// A value is low + level * step.
struct RowRange {
  float low;
  float step;
};

RowRange quantise_row(const float* values, int channels, uint8_t* out) {
  auto lows = hn::LoadU(df, values);
  auto highs = lows;
  for (int i = 0; i < channels; i += kLanes) {
    lows = hn::Min(lows, hn::LoadU(df, values + i));
    highs = hn::Max(highs, hn::LoadU(df, values + i));
  }
  const float low = hn::ReduceMin(df, lows);
  const float step = std::max((hn::ReduceMax(df, highs) - low) / 255, 1e-20F);
  for (int first = 0; first < channels; first += 4 * kLanes) {
    store_levels(out + first, [&](int offset) HWY_ATTR {
      const auto above = hn::Sub(hn::LoadU(df, values + first + offset), hn::Set(df, low));
      return hn::MulAdd(above, hn::Set(df, 1 / step), hn::Set(df, 0.5F));
    });
  }
  return {low, step};
}

void multiply_rows(const Dense& job, const PackedFilters& filters, int first, int count) {
  const Levels levels(count, filters.depth);
  std::vector<RowRange> ranges(count);
  for (int i = 0; i < count; ++i) {
    ranges[i] = quantise_row(job.input + static_cast<size_t>(first + i) * job.channels, job.channels, levels.row(i));
  }
  for_each_block(levels, count, filters, [&, job, filters](int row, int output, const int32_t* sums) HWY_ATTR {
    float* out = job.output + static_cast<size_t>(first + row) * filters.outputs + output;
    const auto low = hn::Set(df, ranges[row].low);
    const auto step = hn::Set(df, ranges[row].step);
    const auto floor = hn::Set(df, job.relu ? 0 : hwy::LowestValue<float>());
    for (int i = 0; i < kBlockOutputs; i += kLanes) {
      const auto offset = hn::Mul(low, hn::LoadU(df, job.weight_sums + output + i));
      const auto sum = hn::MulAdd(hn::ConvertTo(df, hn::Load(d32, sums + i)), step, offset);
      const auto value =
          hn::MulAdd(sum, hn::LoadU(df, filters.scales + output + i), hn::LoadU(df, filters.bias + output + i));
      hn::StoreU(hn::Max(value, floor), df, out + i);
    }
  });
}

bool suits() { return true; }

#else

void convolve_rows(const Convolution& /*job*/, const PackedFilters& /*filters*/, int /*first*/, int /*count*/) {}
void multiply_rows(const Dense& /*job*/, const PackedFilters& /*filters*/, int /*first*/, int /*count*/) {}
bool suits() { return false; }

#endif

}  // namespace
}  // namespace stillwatch::nets::int8::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stillwatch::nets::int8 {

HWY_EXPORT(convolve_rows);
HWY_EXPORT(multiply_rows);
HWY_EXPORT(suits);

int rows_per_task(const PackedFilters& filters) {
  // Small weights stay in the cache whatever happens, and then few rows do too. Large ones are read once for each task.
  constexpr int kSmall = 64 << 10;
  return filters.outputs * filters.depth <= kSmall ? 4 * kTileRows : 8 * kTileRows;
}

void convolve(const Convolution& job, const PackedFilters& filters, int first, int count) {
  HWY_DYNAMIC_DISPATCH(convolve_rows)(job, filters, first, count);
}

void multiply(const Dense& job, const PackedFilters& filters, int first, int count) {
  HWY_DYNAMIC_DISPATCH(multiply_rows)(job, filters, first, count);
}

bool kernels_suit_cpu() { return HWY_DYNAMIC_DISPATCH(suits)(); }

}  // namespace stillwatch::nets::int8
#endif
