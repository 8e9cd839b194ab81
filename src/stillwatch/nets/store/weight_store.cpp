#include "stillwatch/nets/store/weight_store.h"

#include <spdlog/spdlog.h>

#include <cstdlib>
#include <format>

#include "stillwatch/core/error.h"
#include "stillwatch/nets/store/checksum.h"
#include "stillwatch/nets/store/download.h"
#include "stillwatch/nets/store/folder_lock.h"

namespace stillwatch::nets {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kHub = "https://huggingface.co";

std::string url_of(const BuiltIn& network, std::string_view server) {
  while (server.ends_with('/')) server.remove_suffix(1);
  return std::format("{}/{}/resolve/{}/model.safetensors", server, network.repository, network.revision);
}

bool has_size(const fs::path& path, int64_t bytes) {
  std::error_code ignored;
  return fs::file_size(path, ignored) == static_cast<uintmax_t>(bytes);
}

bool is_whole(const fs::path& path, const BuiltIn& network) {
  return has_size(path, network.bytes) && checksum_of_file(path) == network.checksum;
}

/// Leaves `part` whole, or returns the cause. What has arrived stays for the next try, unless it is wrong.
std::optional<std::string> complete(const fs::path& part, const BuiltIn& network, const Progress& progress) {
  const char* mirror = std::getenv("HF_ENDPOINT");
  const std::string url = url_of(network, mirror != nullptr && *mirror != 0 ? mirror : kHub);
  const std::string job = std::format("downloading {}", network.name);
  const bool resumed = fs::exists(part);
  auto cause = download(url, part, network.bytes, [&](int64_t done) { progress(job, done, network.bytes); });
  if (cause) {
    if (fs::is_empty(part)) fs::remove(part);
    return cause;
  }
  if (is_whole(part, network)) return {};
  fs::remove(part);
  return resumed ? complete(part, network, progress) : "what arrived has the wrong checksum";
}

}  // namespace

fs::path weights_path(const BuiltIn& network, const RuntimeOptions& options) {
  return options.folder() / network.name / "model.safetensors";
}

bool has_weights(const BuiltIn& network, const RuntimeOptions& options) {
  return has_size(weights_path(network, options), network.bytes);
}

fs::path fetch_weights(const BuiltIn& network, const RuntimeOptions& options) {
  fs::path path = weights_path(network, options);
  const FolderLock lock(path.parent_path(), options.progress);
  if (is_whole(path, network)) return path;
  const fs::path part = path.parent_path() / "download.part";
  if (const auto cause = complete(part, network, options.progress)) {
    // The hub's address, since a mirror's may hold a password.
    throw Error("cannot download {} ({}): get {} on another machine and put it at {}{}", network.name, *cause,
                url_of(network, kHub), path.string(), fs::exists(path) ? ", in place of the damaged file there" : "");
  }
  if (fs::exists(path)) spdlog::warn("{} was damaged, and has been downloaded again", path.string());
  fs::rename(part, path);
  return path;
}

}  // namespace stillwatch::nets
