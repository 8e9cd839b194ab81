#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace stillwatch::nets {

/// Brings `file` up to the `size` bytes at `url`, carrying on from what it already holds where the server allows.
/// Returns the cause if the network or the server fails. `report` is given the bytes so far, at least once a second,
/// and may throw to end the download. The usual variables for proxies and certificate bundles apply.
std::optional<std::string> download(const std::string& url, const std::filesystem::path& file, int64_t size,
                                    const std::function<void(int64_t)>& report);

}  // namespace stillwatch::nets
