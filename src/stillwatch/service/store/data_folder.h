#pragma once

#include <filesystem>
#include <mutex>
#include <string>
#include <vector>

namespace stillwatch::service {

/// The damaged files that have been set aside in a data folder, in order.
std::vector<std::filesystem::path> set_aside_in(const std::filesystem::path& data);

/// The folder that a service keeps its events and settings in. Its pictures and secrets are for its owner alone. It
/// serves one service at a time. One that cannot be made or written is no error here: only storing then fails.
class DataFolder {
 public:
  explicit DataFolder(std::filesystem::path path);
  ~DataFolder();
  DataFolder(const DataFolder&) = delete;
  DataFolder& operator=(const DataFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path events_file() const { return path_ / "events.sqlite"; }
  /// The token in the file "token", which is made if need be.
  std::string token() const;
  /// set_aside_in() it, as of a few seconds ago. Any thread may ask.
  std::vector<std::filesystem::path> set_aside() const;

 private:
  std::filesystem::path path_;
  int lock_ = -1;
  mutable std::mutex mutex_;
  mutable std::vector<std::filesystem::path> set_aside_;
  mutable double list_again_at_ = 0;
};

}  // namespace stillwatch::service
