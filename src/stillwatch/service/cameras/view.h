#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include "stillwatch/core/object.h"
#include "stillwatch/events/layout.h"
#include "stillwatch/image/picture.h"

namespace stillwatch::service {

/// The picture as it may be stored or shown: 8-bit RGB whose longer side is at most `side`, the objects drawn on it,
/// and the privacy masks black. Stored pictures go through StoredPrivacy instead.
cv::Mat view_of(const image::Picture& picture, const events::Layout& layout, int side,
                const std::vector<Object>& objects = {});

/// The same as a JPEG.
std::string jpeg_of(const image::Picture& picture, const events::Layout& layout, int side,
                    const std::vector<Object>& objects = {});

}  // namespace stillwatch::service
