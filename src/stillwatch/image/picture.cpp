#include "stillwatch/image/picture.h"

#include <opencv2/imgproc.hpp>
#include <utility>

namespace stillwatch::image {
namespace {

class RgbPicture final : public Picture {
 public:
  explicit RgbPicture(cv::Mat rgb) : rgb_(std::move(rgb)) {}

  Size size() const override { return size_of(rgb_); }
  cv::Mat rgb_part(const cv::Rect& region, Size size) const override { return resized(rgb_(region), size); }
  cv::Mat grey(Size size) const override {
    cv::Mat full;
    cv::cvtColor(rgb_, full, cv::COLOR_RGB2GRAY);
    return resized(full, size);
  }

 private:
  cv::Mat rgb_;
};

}  // namespace

std::array<cv::Mat, 2> Picture::chroma(Size size) const {
  cv::Mat converted;
  cv::cvtColor(rgb(size), converted, cv::COLOR_RGB2YCrCb);
  std::array<cv::Mat, 3> planes;
  cv::split(converted, planes.data());
  return {planes[2], planes[1]};
}

std::shared_ptr<const Picture> picture_of(cv::Mat rgb) { return std::make_shared<RgbPicture>(std::move(rgb)); }

cv::Mat resized(const cv::Mat& pixels, Size size) {
  // OpenCV's averaging is vectorised only for halving; at other ratios it costs more than decoding the frame did.
  cv::Mat result = pixels;
  while (result.cols >= 2 * size.width && result.rows >= 2 * size.height) {
    cv::resize(result, result, {result.cols / 2, result.rows / 2}, 0, 0, cv::INTER_LINEAR);
  }
  if (size_of(result) == size) return result;
  const bool skips_pixels = result.cols > 2 * size.width || result.rows > 2 * size.height;
  cv::resize(result, result, {size.width, size.height}, 0, 0, skips_pixels ? cv::INTER_AREA : cv::INTER_LINEAR);
  return result;
}

cv::Rect rect_of(const Box& box, Size bounds) {
  const Box inside = intersection(box, Box::covering(bounds));
  if (inside.empty()) return {};
  return {cv::Point(cvRound(inside.left), cvRound(inside.top)),
          cv::Point(cvRound(inside.right()), cvRound(inside.bottom()))};
}

}  // namespace stillwatch::image
