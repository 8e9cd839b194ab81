#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace stillwatch::media {

/// Whether the name is that of a video or a still, and not of a hidden file.
bool is_media_name(const std::filesystem::path& path);

/// Replaces each folder by the videos and stills under it, in natural order (frame2 before frame10), with paths that
/// start as the folder was typed. A folder with none is an Error.
std::vector<std::string> expand_inputs(const std::vector<std::string>& inputs);

bool is_url(const std::string& input);

/// The input as it may be shown: a URL's password and secret parameters become "***".
std::string redacted(const std::string& input);

}  // namespace stillwatch::media
