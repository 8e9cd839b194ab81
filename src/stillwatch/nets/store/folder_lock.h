#pragma once

#include <filesystem>

#include "stillwatch/core/progress.h"

namespace stillwatch::nets {

/// Keeps other threads and processes from doing the same work in a folder, which it makes if need be. While it waits it
/// tells `progress`. Where the folder cannot be made or locked it locks nothing, and leaves the error to the work.
class FolderLock {
 public:
  FolderLock(const std::filesystem::path& folder, const Progress& progress);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  explicit FolderLock(const std::filesystem::path& folder);

  int descriptor_ = -1;
};

}  // namespace stillwatch::nets
