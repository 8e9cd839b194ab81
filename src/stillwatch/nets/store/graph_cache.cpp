#include "stillwatch/nets/store/graph_cache.h"

#include <spdlog/spdlog.h>

#include <map>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/nets/store/folder_lock.h"

namespace stillwatch::nets {
namespace fs = std::filesystem;

bool GraphCache::has(const std::string& key) const {
  std::error_code ignored;
  return fs::exists(folder_ / key, ignored);
}

OnnxModel GraphCache::get(const std::string& key, const std::function<std::string()>& build) const {
  const fs::path path = folder_ / key;
  if (has(key)) {
    std::error_code ignored;
    fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
    return {path};
  }
  const FolderLock lock(folder_, progress_);
  if (has(key)) return {path};
  std::string bytes = build();
  try {
    make_room(bytes.size());
    write_file(path, bytes);
    return {path};
  } catch (const std::runtime_error& error) {
    spdlog::warn("the built graph is not kept, so every start will be slower: {}", error.what());
    return {path, std::move(bytes)};
  }
}

void GraphCache::forget(const std::string& key) const {
  std::error_code ignored;
  fs::remove(folder_ / key, ignored);
}

void GraphCache::make_room(size_t bytes) const {
  constexpr size_t kLimit = size_t{2} << 30;
  std::multimap<fs::file_time_type, fs::path, std::greater<>> newest_first;
  for (const auto& entry : fs::directory_iterator(folder_)) {
    // The folder is the user's choice, so only what this class names is ever removed.
    if (entry.path().extension() == ".graph") newest_first.emplace(entry.last_write_time(), entry.path());
  }
  for (const auto& [used, path] : newest_first) {
    bytes += fs::file_size(path);
    if (bytes > kLimit) fs::remove(path);
  }
}

}  // namespace stillwatch::nets
