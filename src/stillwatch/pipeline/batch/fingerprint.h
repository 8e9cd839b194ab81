#pragma once

#include <filesystem>
#include <string>

namespace stillwatch::pipeline {

/// A hash of a file's size and of so many pieces of 64 KB, from its first to its last. Unlike its date that survives
/// copying, and a long video need not be read. Empty if there is no such file.
std::string fingerprint_of(const std::filesystem::path& path, int pieces);

}  // namespace stillwatch::pipeline
