#pragma once

#include "stillwatch/service/config/config.h"
#include "stillwatch/service/config/section.h"

// A camera's settings and layout, as the file and the API give them.
namespace stillwatch::service {

/// The keys that anyone who can reach the API may set. None of them reads a file or the environment.
Section::Keys open_camera_keys();
/// All that a [[camera]] table may hold.
Section::Keys camera_keys();

CameraConfig read_camera(const Section& section, ReadFor purpose);
/// A file has "zone" and "line" tables, where JSON has lists named "zones" and "lines".
events::Layout read_layout(const Section& section, const std::string& zones_key, const std::string& lines_key);

/// One line of JSON with the name, the id and the URL without its password.
std::string summary_of(const CameraConfig& camera);
/// Shows the first `fixed_privacy` privacy masks apart, as "fixed_privacy".
Json json_of(const events::Layout& layout, size_t fixed_privacy);

}  // namespace stillwatch::service
