#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace stillwatch::nets {

/// SHA-256, in hexadecimal.
std::string checksum_of(std::string_view bytes);
std::string checksum_of_file(const std::filesystem::path& path);

}  // namespace stillwatch::nets
