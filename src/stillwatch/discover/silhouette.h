#pragma once

#include <opencv2/core/mat.hpp>

#include "stillwatch/core/geometry.h"

namespace stillwatch::discover {

struct Silhouette {
  /// 1 on the object and 0 elsewhere, and never all 0.
  cv::Mat mask;
  float ground_brightness = 0;
};

/// The pixels of an object in its cut-out: those in the box whose colour the ground around the box does not have. On
/// ground too busy to tell, it is the ellipse that fills the box.
Silhouette silhouette_of(const cv::Mat& cutout, const Box& box);

}  // namespace stillwatch::discover
