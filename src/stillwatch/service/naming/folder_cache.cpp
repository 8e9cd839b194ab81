#include "stillwatch/service/naming/folder_cache.h"

#include <sys/stat.h>

#include <utility>

namespace stillwatch::service {

void FolderCache::forget_if_changed() {
  struct stat file{};
  stat(folder_.groups_path().c_str(), &file);  // Reading it will say why, if it is missing.
  const decltype(stamp_) now(file.st_ino, file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
  if (std::exchange(stamp_, now) == now) return;
  catalogue_.reset();
  views_.reset();
}

std::shared_ptr<const discover::Catalogue> FolderCache::catalogue() {
  const std::lock_guard lock(mutex_);
  forget_if_changed();
  if (!catalogue_) catalogue_ = std::make_shared<discover::Catalogue>(folder_.catalogue());
  return catalogue_;
}

std::string FolderCache::thumbnail(int track) {
  const std::lock_guard lock(mutex_);
  forget_if_changed();
  if (!views_) views_ = folder_.views();
  return views_->thumbnail(track);
}

}  // namespace stillwatch::service
