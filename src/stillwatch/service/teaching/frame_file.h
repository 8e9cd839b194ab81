#pragma once

#include <filesystem>

#include "stillwatch/core/region.h"
#include "stillwatch/scene/frame_pair.h"

// A gathered frame on disk: its picture, the one from a moment before, and a miniature that is quick to read.
namespace stillwatch::service {

void write_frame(const std::filesystem::path& file, const scene::FramePair& pair);

/// With the `privacy` masks black, which may have been drawn since. A file that cannot be read is an InputError, and a
/// damaged one is set aside.
scene::FramePair read_frame(const std::filesystem::path& file, const std::vector<Region>& privacy, bool with_earlier);

cv::Mat miniature_of(const image::Picture& picture);
cv::Mat read_miniature(const std::filesystem::path& file, const std::vector<Region>& privacy);

}  // namespace stillwatch::service
