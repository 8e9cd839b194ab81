#include "stillwatch/media/picture_limits.h"

#include <algorithm>

#include "stillwatch/core/error.h"
#include "stillwatch/core/limits.h"

namespace stillwatch::media {

void check_picture_size(const std::string& input, Size size, int64_t most_pixels) {
  if (int64_t{size.width} * size.height > most_pixels || std::max(size.width, size.height) > limits::kPictureSide) {
    throw InputError("{}: {}x{} is over the limit of {} megapixels and {} pixels a side", input, size.width,
                     size.height, most_pixels / 1'000'000, limits::kPictureSide);
  }
}

}  // namespace stillwatch::media
