#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

// What the program itself has stored may be damaged by a power cut or a worn card. It is then set aside, never deleted.
namespace stillwatch::pipeline {

/// Renames a file or a folder to NAME.damaged-TIME, and logs the `cause` and the `remedy`. Returns the new path, or an
/// empty one if it cannot be renamed.
std::filesystem::path set_aside(const std::filesystem::path& path, std::string_view cause, std::string_view remedy);

/// Calls `load`, which reads `path`, and says whether that worked. If not, `path` is set aside, unless it could merely
/// not be opened. The NewerFormat of a later release is thrown on.
bool load_or_set_aside(const std::filesystem::path& path, std::string_view remedy, const std::function<void()>& load);

bool is_set_aside(const std::filesystem::path& path);

}  // namespace stillwatch::pipeline
