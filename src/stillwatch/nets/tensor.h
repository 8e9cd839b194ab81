#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "stillwatch/core/geometry.h"
#include "stillwatch/core/tensor_file.h"

namespace stillwatch::nets {

/// Numbers in row-major order.
struct Tensor {
  Shape shape;
  std::vector<float> values;

  /// Everything under one index of the first axis, such as one picture's share of a batch.
  std::span<const float> row(int64_t index) const {
    const size_t length = values.size() / shape.at(0);
    return std::span(values).subspan(index * length, length);
  }
};

/// A view of interleaved 8-bit RGB. For a cv::Mat: {mat.data, {mat.cols, mat.rows}, mat.step}.
struct Pixels {
  const uint8_t* data = nullptr;
  Size size;
  size_t stride = 0;  ///< Bytes from one row to the next.
};

/// A network sees (pixel - mean) / deviation, in planes of red, green and blue unless `bgr` is set.
struct Normalisation {
  std::array<float, 3> mean{0, 0, 0};
  std::array<float, 3> deviation{255, 255, 255};
  bool bgr = false;
};

constexpr Normalisation kImageNet{{0.485F * 255, 0.456F * 255, 0.406F * 255},
                                  {0.229F * 255, 0.224F * 255, 0.225F * 255}};

/// Pictures of one size as a network's input: batch, 3, height, width.
Tensor planes_of(std::span<const Pixels> pictures, const Normalisation& normalisation);

}  // namespace stillwatch::nets
