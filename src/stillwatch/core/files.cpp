#include "stillwatch/core/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <format>
#include <fstream>
#include <random>

#include "stillwatch/core/error.h"
#include "stillwatch/core/text.h"

namespace stillwatch {
namespace fs = std::filesystem;
namespace {

bool flush_to_disk(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool flushed = fsync(descriptor) == 0;
  close(descriptor);
  return flushed;
}

}  // namespace

AtomicFile::AtomicFile(const fs::path& path, Readers readers) {
  std::error_code failure;
  // Renaming over a link or a device would replace it, not write to it.
  path_ = fs::weakly_canonical(fs::absolute(path), failure);
  if (!failure && fs::exists(path_) && !fs::is_regular_file(path_))
    throw Error("cannot write {}: not a plain file", path.string());
  if (!failure) fs::create_directories(path_.parent_path(), failure);
  if (failure) throw Error("cannot write {}: {}", path.string(), failure.message());
  draft_ = path_.parent_path() / std::format(".stillwatch-{:08x}.part", std::random_device{}());
  const int descriptor = open(draft_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, readers == Readers::owner ? 0600 : 0666);
  if (descriptor < 0) throw Error("cannot write {}: {}", path.string(), last_system_error());
  close(descriptor);
  if (readers == Readers::as_usual && fs::exists(path_))
    fs::permissions(draft_, fs::status(path_).permissions() | fs::perms::owner_write, failure);
}

AtomicFile::~AtomicFile() {
  std::error_code ignored;
  fs::remove(draft_, ignored);
}

void AtomicFile::commit_as(const fs::path& path) {
  if (!flush_to_disk(draft_) || std::rename(draft_.c_str(), path.c_str()) != 0) {
    throw Error("cannot write {}: {}", path.string(), last_system_error());
  }
  flush_to_disk(path.parent_path());  // Some file systems cannot flush a folder; the file is whole either way.
}

void write_file(const fs::path& path, std::string_view bytes, Readers readers) {
  AtomicFile file(path, readers);
  std::ofstream stream(file.draft(), std::ios::binary);
  stream << bytes;
  stream.close();
  if (!stream) throw Error("cannot write {}: {}", path.string(), last_system_error());
  file.commit();
}

std::string read_file(const fs::path& path) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw AccessError("cannot read {}: {}", path.string(), last_system_error());
  if (fs::is_directory(path)) throw Error("cannot read {}: it is a folder", path.string());
  return {std::istreambuf_iterator<char>(stream), {}};  // A string stream would cut it short when memory runs out.
}

std::string extension_of(const fs::path& path) { return lower_case(path.extension().string()); }

std::string last_system_error() { return std::generic_category().message(errno); }

}  // namespace stillwatch
