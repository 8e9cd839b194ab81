#pragma once

#include "stillwatch/core/region.h"
#include "stillwatch/image/picture.h"

namespace stillwatch::scene {

/// Cuts a region out of pictures and stretches it to one size. What lies outside a polygon becomes grey.
class Cutout {
 public:
  /// A region with no corners is the whole frame.
  Cutout(const Region& region, Size size);

  cv::Mat rgb(const image::Picture& picture) const;
  cv::Mat grey(const image::Picture& picture) const;

 private:
  cv::Rect rect_in(Size frame) const;
  cv::Mat masked(const cv::Mat& pixels) const;

  Size size_;
  Box bounds_{0, 0, 1, 1};
  cv::Mat outside_;  ///< Empty for a rectangle.
};

}  // namespace stillwatch::scene
