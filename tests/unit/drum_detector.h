#pragma once

#include <opencv2/geometry/2d.hpp>
#include <opencv2/imgproc.hpp>

#include "stillwatch/detect/detector.h"
#include "stillwatch/image/picture.h"

namespace stillwatch {

/// Calls each blue drum that it sees at least 12 pixels wide a "car", or what it is told to.
class DrumDetector : public detect::Detector {
 public:
  explicit DrumDetector(std::string label = "car") : labels_{std::move(label)} {}

  std::optional<Size> fixed_size() const override { return std::nullopt; }
  float usual_threshold() const override { return 0.5F; }
  const std::vector<std::string>& labels() const override { return labels_; }
  nets::Precision precision() const override { return nets::Precision::int8; }

  std::vector<Object> detect(const cv::Mat& rgb, float /*min_score*/) const override {
    ++calls;
    pixels += static_cast<double>(rgb.total());
    cv::Mat blue;
    cv::inRange(rgb, cv::Scalar(0, 0, 130), cv::Scalar(85, 125, 255), blue);
    std::vector<std::vector<cv::Point>> outlines;
    cv::findContours(blue, outlines, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
    std::vector<Object> objects;
    for (const auto& outline : outlines) {
      const cv::Rect area = cv::boundingRect(outline);
      if (std::min(area.width, area.height) >= 12)
        objects.push_back({image::box_of(area), Source::network, labels_[0], 0.95F});
    }
    return objects;
  }

  mutable int calls = 0;
  mutable double pixels = 0;

 private:
  std::vector<std::string> labels_;
};

}  // namespace stillwatch
