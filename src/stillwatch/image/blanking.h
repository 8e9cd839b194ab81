#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include "stillwatch/core/region.h"

namespace stillwatch::image {

/// Makes the regions black, with a margin that covers pixels which resizing has blurred out of them.
void blank(cv::Mat& pixels, const std::vector<Region>& regions);

}  // namespace stillwatch::image
