#include "stillwatch/media/inputs.h"

#include <algorithm>
#include <cstring>
#include <set>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"

namespace stillwatch::media {
namespace fs = std::filesystem;
namespace {

bool is_hidden(const fs::path& path) { return path.filename().string().starts_with('.'); }

std::vector<std::string> media_under(const std::string& folder) {
  std::vector<std::string> found;
  const auto options = fs::directory_options::follow_directory_symlink;
  std::set<fs::path> visited = {fs::canonical(folder)};
  for (auto entry = fs::recursive_directory_iterator(folder, options); entry != fs::end(entry); ++entry) {
    if (!entry->is_directory()) {
      if (is_media_name(entry->path())) found.push_back(entry->path());
    } else if (is_hidden(entry->path()) || !visited.insert(fs::canonical(entry->path())).second) {
      entry.disable_recursion_pending();
    }
  }
  if (found.empty()) throw Error("{}: no videos or images in this folder", folder);
  std::ranges::sort(found, [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return found;
}

}  // namespace

bool is_still_name(const fs::path& path) {
  static const std::set<std::string> extensions = {".avif", ".bmp", ".jfif", ".jpe", ".jpeg", ".jpg",
                                                   ".pgm",  ".png", ".ppm",  ".tif", ".tiff", ".webp"};
  return !is_hidden(path) && extensions.contains(extension_of(path));
}

bool is_media_name(const fs::path& path) {
  static const std::set<std::string> extensions = {
      ".264", ".265",   ".3gp",  ".asf", ".avi", ".dav", ".flv",  ".gif", ".h264", ".h265", ".hevc", ".m2ts", ".m4v",
      ".mkv", ".mjpeg", ".mjpg", ".mov", ".mp4", ".mpg", ".mpeg", ".mts", ".ogv",  ".ts",   ".webm", ".wmv",  ".y4m"};
  return is_still_name(path) || (!is_hidden(path) && extensions.contains(extension_of(path)));
}

std::vector<std::string> expand_inputs(const std::vector<std::string>& inputs) {
  std::vector<std::string> expanded;
  for (const std::string& input : inputs) {
    if (!is_url(input) && fs::is_directory(input)) {
      std::ranges::move(media_under(input), std::back_inserter(expanded));
    } else {
      expanded.push_back(input);
    }
  }
  return expanded;
}

}  // namespace stillwatch::media
