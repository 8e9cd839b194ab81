#pragma once

#include <string>

namespace stillwatch::service {

/// What stands for a user's name in topics, entity ids and paths: the name itself if it holds only letters, digits, _
/// and -, or else those of its characters and a hash of it.
std::string id_of(const std::string& name);

}  // namespace stillwatch::service
