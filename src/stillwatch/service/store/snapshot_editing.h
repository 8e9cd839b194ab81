#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>

namespace stillwatch::service {

/// Stores what `change` makes of the camera's name and each snapshot of these cameras, and leaves no trace of earlier
/// pictures in the store's files. The service may go on storing meanwhile.
void edit_snapshots(const std::filesystem::path& store, const std::set<std::string>& cameras,
                    const std::function<std::string(const std::string&, const std::string&)>& change);

}  // namespace stillwatch::service
