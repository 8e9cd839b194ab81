#include "stillwatch/media/inputs.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"

namespace stillwatch::media {
namespace fs = std::filesystem;
namespace {

/// `visited` guards against cycles of symbolic links.
void add_media(const fs::path& folder, std::set<fs::path>& visited, std::vector<std::string>& found) {
  if (!visited.insert(fs::canonical(folder)).second) return;
  std::error_code failure;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, failure)) {
    if (is_hidden(entry.path())) continue;
    // Whatever is wrong with a file is said when it is opened.
    if (std::error_code unknown; entry.is_directory(unknown)) {
      add_media(entry.path(), visited, found);
    } else if (is_media_name(entry.path())) {
      found.push_back(entry.path());
    }
  }
  if (failure) spdlog::warn("skipped: {}: {}", folder.string(), failure.message());
}

std::vector<std::string> media_under(const std::string& folder) {
  std::set<fs::path> visited;
  std::vector<std::string> found;
  add_media(folder, visited, found);
  if (found.empty()) throw Error("{}: no videos or images in this folder", folder);
  std::ranges::sort(found, [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return found;
}

}  // namespace

bool is_hidden(const fs::path& path) {
  // What Synology, macOS, Windows and Linux leave on drives and in archives, with thumbnails or deleted files in it.
  static const std::set<std::string> litter = {
      "@eaDir", "#recycle", "__MACOSX", "$RECYCLE.BIN", "System Volume Information", "lost+found"};
  const std::string name = path.filename();
  return name.starts_with('.') || litter.contains(name);
}

bool is_still_name(const fs::path& path) {
  static const std::set<std::string> extensions = {".avif", ".bmp", ".heic", ".heif", ".jfif", ".jpe",  ".jpeg",
                                                   ".jpg",  ".pgm", ".png",  ".ppm",  ".tif",  ".tiff", ".webp"};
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
    if (std::error_code unknown; !is_url(input) && fs::is_directory(input, unknown)) {
      expanded.append_range(media_under(input));
    } else {
      expanded.push_back(input);
    }
  }
  return expanded;
}

}  // namespace stillwatch::media
