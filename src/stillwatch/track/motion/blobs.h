#pragma once

#include <vector>

#include "stillwatch/track/motion/motion_sensor.h"

namespace stillwatch::track {

/// Connected components with shadow removal: the boxes of the foreground outside `explained`. A component through which
/// the background's texture shows is only light or shade, and is left out, as is the ghost of an object that has left.
std::vector<Box> find_blobs(const Motion& motion, const cv::Mat& background, const std::vector<Box>& explained);

}  // namespace stillwatch::track
