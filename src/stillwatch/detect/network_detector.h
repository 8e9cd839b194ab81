#pragma once

#include "stillwatch/detect/detector.h"
#include "stillwatch/detect/family.h"
#include "stillwatch/detect/labels.h"
#include "stillwatch/nets/network.h"

namespace stillwatch::detect {

/// A network with the pre- and post-processing of its family.
class NetworkDetector final : public Detector {
 public:
  NetworkDetector(nets::Network network, std::optional<Size> fixed_size, const Family& family, Labels labels)
      : network_(std::move(network)), fixed_size_(fixed_size), family_(family), labels_(std::move(labels)) {}

  std::optional<Size> fixed_size() const override { return fixed_size_; }
  std::vector<Object> detect(const cv::Mat& rgb, float min_score) const override;
  std::vector<std::vector<Object>> detect_each(std::span<const cv::Mat> images, float min_score) const override;
  int batch_size() const override { return network_.target().device == nets::Device::cpu ? 1 : network_.batch_size(); }
  float usual_threshold() const override { return family_.usual_threshold; }
  const std::vector<std::string>& labels() const override { return labels_; }
  nets::Precision precision() const override { return network_.target().precision; }

 private:
  /// An image at the network's size, and the part of that which it fills.
  struct Fitted {
    cv::Mat pixels;
    Box content;
    Size original;
  };
  Fitted fit(const cv::Mat& rgb) const;
  std::vector<Object> read(const Outputs& outputs, const Fitted& image, float min_score) const;

  nets::Network network_;
  std::optional<Size> fixed_size_;
  const Family& family_;
  Labels labels_;
};

std::shared_ptr<const Detector> built_in_detector(const nets::Recipe& recipe, const nets::RuntimeOptions& options);

}  // namespace stillwatch::detect
