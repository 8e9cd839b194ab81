#pragma once

#include <vector>

#include "stillwatch/track/motion/motion_sensor.h"

namespace stillwatch::track {

/// The boxes of the connected pieces of foreground outside `explained`, without their shadows. A piece through which
/// the background's own texture shows is only light or shade, and is left out, as is the trace of something that has
/// gone.
std::vector<Box> find_blobs(const Motion& motion, const cv::Mat& background, const std::vector<Box>& explained);

}  // namespace stillwatch::track
