#pragma once

#include <cstdint>
#include <string>

#include "stillwatch/core/geometry.h"

namespace stillwatch::media {

/// Throws an InputError that names the input and the limit, if a picture of this size is over it.
void check_picture_size(const std::string& input, Size size, int64_t most_pixels);

}  // namespace stillwatch::media
