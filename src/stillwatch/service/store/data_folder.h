#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace stillwatch::service {

/// The folder that a service keeps its events and settings in. It is made for its owner alone, and serves one service
/// at a time.
class DataFolder {
 public:
  explicit DataFolder(std::filesystem::path path);
  ~DataFolder();
  DataFolder(const DataFolder&) = delete;
  DataFolder& operator=(const DataFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path token_file() const { return path_ / "token"; }
  /// The token in token_file(), which is made if need be.
  std::string token() const;

 private:
  std::filesystem::path path_;
  int lock_ = -1;
};

/// Like write_file(), for a file that only its owner may read.
void write_private_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace stillwatch::service
