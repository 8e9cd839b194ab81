#pragma once

#include <limits>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "stillwatch/core/progress.h"
#include "stillwatch/image/picture.h"

namespace stillwatch::pipeline {

/// Which frames to calibrate on.
struct FrameSampling {
  std::vector<std::string> inputs;
  /// At most this many, shared evenly between the inputs and spread over each. A camera gives one a second.
  int frames = 32;
  double start = 0;
  double end = std::numeric_limits<double>::infinity();

  void check() const;
};

/// The two ways in which locating shows a frame to a detector.
struct Views {
  cv::Mat whole;
  /// A part of the frame, enlarged or at its own resolution. Which part differs from frame to frame.
  cv::Mat zoomed;
};

/// Unreadable files within a folder are skipped and named.
std::vector<Views> sample_views(const FrameSampling& sampling, Size whole_size, const Progress& progress);

}  // namespace stillwatch::pipeline
