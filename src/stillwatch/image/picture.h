#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <opencv2/core/mat.hpp>

#include "stillwatch/core/geometry.h"

namespace stillwatch::image {

/// A picture as it is displayed: upright, with square pixels. Nothing is converted or scaled until it is asked for, so
/// ask for the part and the size that you need. Results must not be written to. Safe to share between threads.
class Picture {
 public:
  virtual ~Picture() = default;

  virtual Size size() const = 0;
  /// 8-bit RGB of `region`, which lies inside the picture, stretched to `size`.
  virtual cv::Mat rgb_part(const cv::Rect& region, Size size) const = 0;
  /// 8-bit full-range luma of the whole picture, stretched to `size`. Far cheaper than colour.
  virtual cv::Mat grey(Size size) const = 0;
  /// The 8-bit Cb and Cr planes of the whole picture, 128 where it is grey, stretched to `size`.
  virtual std::array<cv::Mat, 2> chroma(Size size) const;

  cv::Mat rgb(Size to) const { return rgb_part({0, 0, size().width, size().height}, to); }
  cv::Mat rgb() const { return rgb(size()); }
};

/// Wraps 8-bit RGB pixels, without copying them.
std::shared_ptr<const Picture> picture_of(cv::Mat rgb);

/// One picture of a video or camera, or a still.
struct Frame {
  int64_t index = 0;  ///< Counts every frame from the start of the input, including skipped ones.
  double time = 0;    ///< Seconds from the start of the input. It only increases.
  std::shared_ptr<const Picture> picture;
};

/// Stretches `pixels` to `size`, averaging where it shrinks. Shares them if they already have that size.
cv::Mat resized(const cv::Mat& pixels, Size size);

inline Size size_of(const cv::Mat& pixels) { return {pixels.cols, pixels.rows}; }
inline Box box_of(const cv::Rect& rect) {
  return {static_cast<float>(rect.x), static_cast<float>(rect.y), static_cast<float>(rect.width),
          static_cast<float>(rect.height)};
}
/// The whole pixels nearest to `box` that lie within a picture of size `bounds`. May be empty.
cv::Rect rect_of(const Box& box, Size bounds);

}  // namespace stillwatch::image
