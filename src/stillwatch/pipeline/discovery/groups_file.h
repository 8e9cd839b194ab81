#pragma once

#include <filesystem>
#include <string>

#include "stillwatch/discover/catalogue.h"

// The text of groups.json, which holds all of the user's work.
namespace stillwatch::pipeline {

std::string groups_text(const discover::Catalogue& catalogue);
/// `path` is for messages. Refuses a newer version, and anything that contradicts itself.
discover::Catalogue parse_groups(const std::string& text, const std::filesystem::path& path);

}  // namespace stillwatch::pipeline
