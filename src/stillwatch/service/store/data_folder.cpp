#include "stillwatch/service/store/data_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/core/text.h"

namespace stillwatch::service {
namespace fs = std::filesystem;

DataFolder::DataFolder(fs::path path) : path_(std::move(path)) {
  std::error_code failure;
  if (fs::create_directories(path_, failure)) fs::permissions(path_, fs::perms::owner_all, failure);
  if (failure) throw Error("cannot make the data folder {}: {}", path_.string(), failure.message());
  lock_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock_ < 0) throw Error("cannot open the data folder {}: {}", path_.string(), last_system_error());
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(lock_);
    throw Error("another service is using the data folder {}; give this one its own with `data`", path_.string());
  }
}

DataFolder::~DataFolder() { close(lock_); }

std::string DataFolder::token() const {
  std::string token;
  if (std::ifstream(token_file()) >> token) return token;
  std::array<unsigned char, 24> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) throw Error("cannot make a token: {}", last_system_error());
  token = join(bytes, "", "{:02x}");
  write_private_file(token_file(), token + "\n");
  return token;
}

void write_private_file(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  std::error_code has_no_permissions;  // As on a memory card's FAT.
  fs::permissions(file.draft(), fs::perms::owner_read | fs::perms::owner_write, has_no_permissions);
  if (!(std::ofstream(file.draft(), std::ios::binary) << bytes << std::flush)) {
    throw Error("cannot write {}: {}", path.string(), last_system_error());
  }
  file.commit();
}

}  // namespace stillwatch::service
