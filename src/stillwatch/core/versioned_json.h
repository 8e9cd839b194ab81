#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "stillwatch/core/json.h"

namespace stillwatch {

/// Parses the `text` of a stored JSON file, and gives it to `read` unless its "version" is above `newest`. Any failure,
/// also one in `read`, is an Error that names the file and never quotes it, since it may hold passwords.
void read_versioned_json(std::string_view text, const std::filesystem::path& file, int newest,
                         const std::function<void(const Json&)>& read);

}  // namespace stillwatch
