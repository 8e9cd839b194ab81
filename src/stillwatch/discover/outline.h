#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include "stillwatch/core/geometry.h"

namespace stillwatch::discover {

inline constexpr int kOutlineLength = 206;

/// An object's colours, shape and markings, in numbers that do not change when it turns or grows, and little with the
/// light. Two views of one kind lie about 0.1 apart, and kinds that differ in shape or colour alone about 0.5 or more.
/// `cutout` is what cut_out() made of `box`.
std::vector<float> outline_of(const cv::Mat& cutout, const Box& box);

}  // namespace stillwatch::discover
