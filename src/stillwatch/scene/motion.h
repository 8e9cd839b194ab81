#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include "stillwatch/core/geometry.h"

namespace stillwatch::scene {

inline constexpr Size kMotionSize{160, 120};

/// How much moves, how fast and where: a histogram of flow speed for each cell of a grid over two grey pictures of
/// kMotionSize. The grid lets a head learn the camera's perspective, and which lanes matter.
std::vector<float> describe_motion(const cv::Mat& earlier, const cv::Mat& later, double seconds_apart);

}  // namespace stillwatch::scene
