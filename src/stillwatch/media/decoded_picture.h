#pragma once

#include <memory>

#include "stillwatch/image/picture.h"
#include "stillwatch/media/ffmpeg.h"

namespace stillwatch::media {

/// The frame as a player shows it: turned, mirrored, stretched to square pixels, and in its own range and colour
/// matrix.
std::shared_ptr<const image::Picture> picture_of(FramePtr frame);

}  // namespace stillwatch::media
