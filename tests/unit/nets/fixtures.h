#pragma once

#include <cmath>
#include <numeric>
#include <vector>

#include "stillwatch/nets/tensor.h"

namespace stillwatch::nets {

struct OwnedPixels {
  Size size;
  std::vector<uint8_t> bytes;

  Pixels view() const { return {bytes.data(), size, static_cast<size_t>(3 * size.width)}; }
};

/// The same as `picture` in scripts/make_network_references.py: shaded ground, a ball and a striped box.
inline OwnedPixels made_up_picture(Size size) {
  const auto [width, height] = size;
  const auto square = [](int value) { return value * value; };
  OwnedPixels picture{size};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const bool ball = square(3 * x - width) + square(3 * y - 3 * height / 2) < square(3 * height / 4);
      const bool box = 10 * x > 6 * width && 10 * x < 9 * width && 10 * y > 2 * height && 10 * y < 7 * height;
      for (int c = 0; c < 3; ++c) {
        int level = 40 + 30 * c + 90 * y / height + (x * 7 + y * 13 + x * y) % 11;
        if (ball) level = 240 - 105 * c;
        if (box) level = 20 + 200 * ((y / 6 + c / 2) % 2);
        picture.bytes.push_back(level);
      }
    }
  }
  return picture;
}

/// The length of the difference, as a share of the length of what was expected.
inline double relative_error(const std::vector<float>& actual, const std::vector<float>& expected) {
  if (actual.size() != expected.size()) return INFINITY;
  double difference = 0;
  for (size_t i = 0; i < actual.size(); ++i) difference += std::pow(actual[i] - expected[i], 2);
  return std::sqrt(difference / std::inner_product(expected.begin(), expected.end(), expected.begin(), 0.0));
}

}  // namespace stillwatch::nets
