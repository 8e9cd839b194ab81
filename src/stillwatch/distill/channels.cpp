#include "stillwatch/distill/channels.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace stillwatch::distill {
namespace {

/// The grid reaches this share of the box past each side.
constexpr float kContextAcross = 0.4F;
constexpr float kContextDown = 0.25F;
/// The first of the two diagonal edge channels, which a mirror swaps.
constexpr int kDiagonal = 8;

/// Compresses a difference in grey levels to between 0 and 1, so that faint and bold objects look much alike.
float squashed(int levels) {
  static const auto table = [] {
    std::array<float, 1024> values{};
    for (size_t i = 0; i < values.size(); ++i) values[i] = i / (i + 60.0F);
    return values;
  }();
  return table[std::abs(levels)];
}

/// Four pixels.
struct Block {
  int a, b, c, d;

  Block(const cv::Mat& pixels, int x, int y) : Block(pixels.ptr(2 * y, 2 * x), pixels.ptr(2 * y + 1, 2 * x)) {}
  Block(const uint8_t* top, const uint8_t* bottom) : a(top[0]), b(top[1]), c(bottom[0]), d(bottom[1]) {}

  int sum() const { return a + b + c + d; }
  int across() const { return b + d - a - c; }
  int down() const { return c + d - a - b; }
  float share(int mark) const {
    return static_cast<float>((a & mark) + (b & mark) + (c & mark) + (d & mark)) / (4 * mark);
  }
};

std::array<float, Channels::kCount> channels_of(const Block& grey, const Block& difference, const Block& marks,
                                                int zoom) {
  const float foreground = marks.share(Patch::foreground);
  const int brighter = difference.sum() - 4 * 128;
  return {foreground,
          marks.share(Patch::solid),
          marks.share(Patch::changed),
          squashed(std::min(brighter, 0)),
          squashed(std::max(brighter, 0)),
          foreground * grey.sum() / 1020,
          foreground * squashed(2 * grey.across()),
          foreground * squashed(2 * grey.down()),
          foreground * squashed(3 * (grey.d - grey.a)),
          foreground * squashed(3 * (grey.c - grey.b)),
          squashed(std::min(2 * zoom * std::abs(difference.across()), 1023)),
          squashed(std::min(2 * zoom * std::abs(difference.down()), 1023))};
}

}  // namespace

Channels::Table::Table(const Patch& patch)
    : area(image::box_of(patch.area)),
      blocks{patch.grey.cols / 2, patch.grey.rows / 2},
      sums(static_cast<size_t>(blocks.width + 1) * (blocks.height + 1)) {
  const int zoom = patch.zoom();
  cv::Mat difference = patch.difference;
  cv::Mat marks = patch.marks;
  if (zoom > 1) {
    cv::resize(patch.difference, difference, patch.grey.size(), 0, 0, cv::INTER_LINEAR);
    cv::resize(patch.marks, marks, patch.grey.size(), 0, 0, cv::INTER_NEAREST);
  }
  const size_t stride = blocks.width + 1;
  for (int y = 0; y < blocks.height; ++y) {
    Sums row{};
    for (int x = 0; x < blocks.width; ++x) {
      if (const Block marked(marks, x, y); marked.sum() > 0) {
        const Sums values = channels_of({patch.grey, x, y}, {difference, x, y}, marked, zoom);
        for (int c = 0; c < kCount; ++c) row[c] += values[c];
      }
      Sums total = sums[y * stride + x + 1];
      for (int c = 0; c < kCount; ++c) total[c] += row[c];
      sums[(y + 1) * stride + x + 1] = total;
    }
  }
}

Box Channels::Table::place(const Box& box) const {
  return box.moved(-area.left, -area.top).scaled(blocks.width / area.width, blocks.height / area.height);
}

Channels::Sums Channels::Table::sums_before(float x, float y) const {
  x = std::clamp<float>(x, 0, blocks.width);
  y = std::clamp<float>(y, 0, blocks.height);
  const int column = std::min(static_cast<int>(x), blocks.width - 1);
  const int row = std::min(static_cast<int>(y), blocks.height - 1);
  const Sums* above = &sums[static_cast<size_t>(row) * (blocks.width + 1) + column];
  const Sums* below = above + blocks.width + 1;
  Sums result;
  for (int c = 0; c < kCount; ++c) {
    const float upper = above[0][c] + (x - column) * (above[1][c] - above[0][c]);
    const float lower = below[0][c] + (x - column) * (below[1][c] - below[0][c]);
    result[c] = upper + (y - row) * (lower - upper);
  }
  return result;
}

Channels::Channels(const Changes& changes) : tables_(changes.patches.begin(), changes.patches.end()) {}

const Channels::Table* Channels::table_under(const Box& box) const {
  const auto shared = [&](const Table& table) { return intersection(table.area, box).area(); };
  const auto best = std::ranges::max_element(tables_, {}, shared);
  return best != tables_.end() && shared(*best) > 0 ? &*best : nullptr;
}

float Channels::foreground_share(const Box& box) const {
  const Table* table = table_under(box);
  if (table == nullptr) return 0;
  const Box in = table->place(box);
  const auto before = [&](float x, float y) { return table->sums_before(x, y)[0]; };
  return (before(in.right(), in.bottom()) - before(in.left, in.bottom()) - before(in.right(), in.top) +
          before(in.left, in.top)) /
         in.area();
}

void Channels::describe(const Box& box, bool mirrored, std::span<float> features) const {
  const Table* table = table_under(box);
  if (table == nullptr) {
    std::ranges::fill(features, 0);
    return;
  }
  const Box grid = table->place(box.grown(kContextAcross * box.width, kContextDown * box.height));
  std::array<std::array<Sums, kGrid + 1>, kGrid + 1> corners;
  for (int y = 0; y <= kGrid; ++y) {
    for (int x = 0; x <= kGrid; ++x)
      corners[y][x] = table->sums_before(grid.left + grid.width * x / kGrid, grid.top + grid.height * y / kGrid);
  }
  const float per_block = kGrid * kGrid / grid.area();
  for (size_t y = 0; y < kGrid; ++y) {
    for (size_t x = 0; x < kGrid; ++x) {
      float* cell = &features[(y * kGrid + (mirrored ? kGrid - 1 - x : x)) * kCount];
      for (int c = 0; c < kCount; ++c)
        cell[c] =
            per_block * (corners[y + 1][x + 1][c] - corners[y + 1][x][c] - corners[y][x + 1][c] + corners[y][x][c]);
      if (mirrored) std::swap(cell[kDiagonal], cell[kDiagonal + 1]);
    }
  }
}

}  // namespace stillwatch::distill
