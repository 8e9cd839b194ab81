#pragma once

#include <cstdint>
#include <vector>

#include "stillwatch/track/motion/motion_sensor.h"

namespace stillwatch::distill {

/// A part of the working image that differs from the background. Its images are 8-bit.
struct Patch {
  enum Mark : uint8_t { foreground = 1, solid = 2, changed = 4 };
  static constexpr int kMaxZoom = 3;

  cv::Rect area;  ///< Its sides are even.
  /// Brightness, a whole number of times finer than the working image where objects are small.
  cv::Mat grey;
  cv::Mat difference;  ///< From the background's brightness, plus 128.
  cv::Mat marks;

  int zoom() const { return grey.cols / area.width; }
};

/// All that the student sees of a frame.
struct Changes {
  Size size;  ///< Of the working image.
  std::vector<Patch> patches;

  size_t bytes() const;
};

/// `object_size` is the size_of() a typical object, in the working image.
Changes changes_in(const track::Motion& motion, const cv::Mat& background, const image::Picture& picture,
                   float object_size);

}  // namespace stillwatch::distill
