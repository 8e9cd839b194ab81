#include "stillwatch/scene/cutout.h"

#include <opencv2/core.hpp>

#include "stillwatch/core/error.h"

namespace stillwatch::scene {

Cutout::Cutout(const Region& region, Size size) : size_(size) {
  if (region.corners.empty()) return;
  Box all = Box::around(region.corners.front(), 0, 0);
  for (const Point corner : region.corners) all = hull(all, Box::around(corner, 0, 0));
  bounds_ = intersection(all, bounds_);

  cv::Mat outside(size.height, size.width, CV_8U);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const Point place{bounds_.left + bounds_.width * (x + 0.5F) / size.width,
                        bounds_.top + bounds_.height * (y + 0.5F) / size.height};
      outside.at<uint8_t>(y, x) = region.contains(place, {1, 1}) ? 0 : 1;
    }
  }
  const int hidden = cv::countNonZero(outside);
  require(!bounds_.empty() && hidden < size.area(), "the region covers no part of the frame");
  if (hidden > 0) outside_ = outside;
}

cv::Rect Cutout::rect_in(Size frame) const {
  const cv::Rect rect = image::rect_of(bounds_.rescaled({1, 1}, frame), frame);
  return {std::min(rect.x, frame.width - 1), std::min(rect.y, frame.height - 1), std::max(rect.width, 1),
          std::max(rect.height, 1)};
}

cv::Mat Cutout::masked(const cv::Mat& pixels) const {
  return outside_.empty() ? pixels : pixels.clone().setTo(cv::Scalar::all(114), outside_);
}

cv::Mat Cutout::rgb(const image::Picture& picture) const {
  return masked(picture.rgb_part(rect_in(picture.size()), size_));
}

cv::Mat Cutout::grey(const image::Picture& picture) const {
  // Only the whole picture comes in grey, so it is taken no larger than the region needs.
  const Size whole{cvRound(std::min<float>(size_.width / bounds_.width, picture.size().width)),
                   cvRound(std::min<float>(size_.height / bounds_.height, picture.size().height))};
  return masked(image::resized(picture.grey(whole)(rect_in(whole)), size_));
}

}  // namespace stillwatch::scene
