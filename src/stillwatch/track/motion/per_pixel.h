#pragma once

#include <opencv2/core.hpp>

namespace stillwatch::track {

/// The 8-bit image that `rule` makes of each pixel of some 8-bit images of one size, in one pass that the compiler
/// vectorises. OpenCV takes a pass, and a new image, for each operation.
template <class Rule, class... Others>
cv::Mat per_pixel(Rule rule, const cv::Mat& first, const Others&... others) {
  cv::Mat result(first.size(), CV_8U);
  const auto fill_row = [rule, width = first.cols](uint8_t* __restrict row, const auto*... sources) {
    for (int x = 0; x < width; ++x) row[x] = rule(sources[x]...);
  };
  for (int y = 0; y < first.rows; ++y) fill_row(result.ptr(y), first.ptr(y), others.ptr(y)...);
  return result;
}

/// The same in place, for an image of floats. `rule` gets a pixel's old value first.
template <class Rule, class... Others>
void update_per_pixel(cv::Mat& values, Rule rule, const Others&... others) {
  const auto update_row = [rule, width = values.cols](float* __restrict row, const auto*... sources) {
    for (int x = 0; x < width; ++x) row[x] = rule(row[x], sources[x]...);
  };
  for (int y = 0; y < values.rows; ++y) update_row(values.ptr<float>(y), others.ptr(y)...);
}

}  // namespace stillwatch::track
