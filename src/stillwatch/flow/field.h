#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace stillwatch::flow {

/// 8-bit grey pixels that somebody else owns. It may be a part of a larger image.
struct GreyView {
  const uint8_t* pixels = nullptr;
  int width = 0;
  int height = 0;
  std::ptrdiff_t stride = 0;  ///< Bytes from one row to the next.

  const uint8_t* row(int y) const { return pixels + y * stride; }
};

/// Views anything shaped like an 8-bit, one-channel cv::Mat.
template <class Mat>
GreyView view_of(const Mat& grey) {
  return {grey.data, grey.cols, grey.rows, static_cast<std::ptrdiff_t>(grey.step)};
}

/// Dense flow: what was at (x, y) in the earlier frame is at (x + u, y + v) in the later one.
/// Each plane holds width × height values, row after row.
struct Field {
  int width = 0;
  int height = 0;
  std::vector<float> u;
  std::vector<float> v;

  std::size_t index(int x, int y) const { return static_cast<std::size_t>(y) * width + x; }
};

}  // namespace stillwatch::flow
