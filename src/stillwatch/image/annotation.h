#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include "stillwatch/core/object.h"
#include "stillwatch/image/picture.h"

namespace stillwatch::image {

/// The picture in RGB at `size`, with each object's box, label and track drawn on it.
cv::Mat annotated(const Picture& picture, const std::vector<Object>& objects, Size size);

}  // namespace stillwatch::image
