#pragma once

#include <opencv2/core/mat.hpp>

#include "stillwatch/discover/view.h"

namespace stillwatch::discover {

struct Silhouette {
  /// 1 on the object and 0 elsewhere, and never all 0.
  cv::Mat mask;
  float ground_brightness = 0;
  /// False for the ellipse.
  bool traced = true;
};

/// Foreground segmentation of a cut-out: the pixels in the box that differ from the empty ground or, where that is not
/// known, from the ground around the box. If too few do, it is the ellipse that fills the box.
Silhouette silhouette_of(const Cutout& cutout);

}  // namespace stillwatch::discover
