#include "stillwatch/core/bounded_files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"

namespace stillwatch {
namespace fs = std::filesystem;
namespace {

void check_size(const fs::path& path, uint64_t size, uint64_t most_bytes) {
  if (size > most_bytes) throw Error("cannot read {}: it is over the limit of {} MB", path.string(), most_bytes >> 20);
}

}  // namespace

std::string read_text(const fs::path& path, uint64_t most_bytes) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw AccessError("cannot read {}: {}", path.string(), last_system_error());
  std::string text;
  if (fs::is_regular_file(path)) {
    const uint64_t size = fs::file_size(path);
    check_size(path, size, most_bytes);
    text.reserve(size);
  }
  for (std::array<char, 1 << 14> part{}; stream;) {
    stream.read(part.data(), part.size());
    check_size(path, text.size() + stream.gcount(), most_bytes);
    text.append(part.data(), stream.gcount());
  }
  if (stream.bad()) throw Error("cannot read {}: {}", path.string(), last_system_error());
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

MappedFile::MappedFile(const fs::path& path, uint64_t most_bytes) {
  std::error_code failure;
  size_ = fs::file_size(path, failure);
  if (failure) throw AccessError("cannot read {}: {}", path.string(), failure.message());
  if (size_ == 0) throw Error("cannot read {}: it is empty", path.string());
  check_size(path, size_, most_bytes);
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw AccessError("cannot read {}: {}", path.string(), last_system_error());
  void* start = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const std::string cause = last_system_error();
  close(descriptor);
  if (start == MAP_FAILED) throw AccessError("cannot read {}: {}", path.string(), cause);
  start_.reset(static_cast<char*>(start), [size = size_](char* mapped) { munmap(mapped, size); });
}

}  // namespace stillwatch
