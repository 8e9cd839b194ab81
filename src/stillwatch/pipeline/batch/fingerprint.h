#pragma once

#include <filesystem>
#include <string>

namespace stillwatch::pipeline {

/// A hash of a file's size and of `pieces` blocks of 64 KB, evenly spaced from its start to its end. Unlike a date, it
/// survives copying, and a long video need not be read whole. Empty if there is no such file.
std::string fingerprint_of(const std::filesystem::path& path, int pieces);

}  // namespace stillwatch::pipeline
