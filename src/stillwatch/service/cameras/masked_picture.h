#pragma once

#include <vector>

#include "stillwatch/core/region.h"
#include "stillwatch/image/picture.h"

namespace stillwatch::service {

/// The frame with these regions black, in whatever part and size is taken from it. It costs nothing until then.
image::Frame masked(image::Frame frame, const std::vector<Region>& privacy);

}  // namespace stillwatch::service
