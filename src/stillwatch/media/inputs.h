#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "stillwatch/media/url.h"

namespace stillwatch::media {

/// Whether its name starts with a dot, or is that of a folder that systems make for themselves.
bool is_hidden(const std::filesystem::path& path);

/// Whether the name is that of a still, and not of a hidden file.
bool is_still_name(const std::filesystem::path& path);
/// Whether the name is that of a video or a still, and not of a hidden file.
bool is_media_name(const std::filesystem::path& path);

/// Replaces each folder by the videos and stills under it, in natural order (frame2 before frame10), with paths that
/// start as the folder was typed. A folder with none is an Error.
std::vector<std::string> expand_inputs(const std::vector<std::string>& inputs);

}  // namespace stillwatch::media
