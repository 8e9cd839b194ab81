#pragma once

#include <vector>

#include "stillwatch/core/region.h"
#include "stillwatch/image/picture.h"

namespace stillwatch::image {

/// The frame with these regions black, in whatever part and size is taken from it. It costs nothing until then.
Frame masked(Frame frame, const std::vector<Region>& privacy);

}  // namespace stillwatch::image
