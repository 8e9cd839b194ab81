#pragma once

#include <array>
#include <opencv2/core/mat.hpp>
#include <vector>

#include "stillwatch/core/geometry.h"

namespace stillwatch::track {

/// Brightness, then the two colour differences at half its size. All 8-bit.
using Planes = std::array<cv::Mat, 3>;

/// Background subtraction with a running Gaussian average: each pixel's mean in the empty scene, and its variance,
/// which is high on leaves and water.
class Background {
 public:
  /// Masks of what differs from the background.
  struct Difference {
    cv::Mat any;
    /// Without what may be only a shadow: darker, with the colour unchanged.
    cv::Mat solid;
  };
  /// What lay under an object before it was absorbed.
  using Patch = std::array<cv::Mat, 3>;

  explicit Background(const Planes& first);

  const Planes& planes() const { return rounded_; }
  const cv::Mat& grey() const { return rounded_[0]; }

  /// Compensates for exposure or a cloud: a change by one factor in most of the picture. Returns the factor.
  float match_exposure(const cv::Mat& grey);
  /// Compensates for camera shake. What comes into view is taken from `now`.
  void shift(cv::Point by, const Planes& now);
  /// `threshold` is the least change of brightness that counts.
  Difference compare(const Planes& now, float threshold);
  /// Learns from the frame last compared, `seconds` after the one before, except inside `occupied`. A pixel that
  /// differs but has not `changed` for a moment is replaced at once: it is the ghost of an object that left, or a
  /// light.
  void learn(const Planes& now, const cv::Mat& changed, const std::vector<cv::Rect>& occupied, double seconds);

  /// Makes a parked object part of the background, so that what passes it stands out alone.
  Patch absorb(const cv::Rect& area, const Planes& now);
  void restore(const Patch& patch, cv::Point corner);

 private:
  void round_means();

  std::array<cv::Mat, 3> mean_;
  Planes rounded_;
  cv::Mat variance_;
  /// Tenths of a second for which each pixel has differed without changing.
  cv::Mat settled_;
  cv::Mat distance_;
  cv::Mat limit_;
  cv::Mat differs_;
  cv::Point odd_shift_;
};

}  // namespace stillwatch::track
