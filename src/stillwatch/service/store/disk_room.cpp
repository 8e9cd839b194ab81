#include "stillwatch/service/store/disk_room.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

namespace stillwatch::service {
namespace fs = std::filesystem;
namespace {

constexpr int64_t kMostHeadroom = 8 << 20;

/// Some file systems, such as ramfs, report no size. They are taken to have room.
fs::space_info space_around(const fs::path& file) {
  constexpr uintmax_t kPlenty = uintmax_t{1} << 42;
  std::error_code failure;
  const fs::space_info space = fs::space(fs::absolute(file, failure).parent_path(), failure);
  return failure || space.capacity == 0 ? fs::space_info{kPlenty, kPlenty, kPlenty} : space;
}

}  // namespace

int64_t DiskRoom::headroom() const {
  return std::min(static_cast<int64_t>(space_around(store_).capacity / 4), kMostHeadroom);
}

int64_t DiskRoom::available() const { return static_cast<int64_t>(space_around(store_).available); }

int64_t DiskRoom::store_bytes() const {
  std::error_code absent;
  const uintmax_t bytes = fs::file_size(store_, absent);
  return absent ? 0 : static_cast<int64_t>(bytes);
}

void DiskRoom::reserve() const {
  std::error_code ignored;
  if (fs::exists(reserve_, ignored) || available() < headroom() * 3 / 4) return;
  const int descriptor = open(reserve_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (descriptor < 0) return;
  if (posix_fallocate(descriptor, 0, headroom() / 2) != 0) fs::remove(reserve_, ignored);
  close(descriptor);
}

void DiskRoom::release_if_full() const {
  std::error_code ignored;
  if (available() < headroom() / 4) fs::remove(reserve_, ignored);
}

}  // namespace stillwatch::service
