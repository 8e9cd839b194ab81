#include "stillwatch/pipeline/batch/fingerprint.h"

#include <algorithm>
#include <fstream>

#include "stillwatch/nets/store/checksum.h"

namespace stillwatch::pipeline {

std::string fingerprint_of(const std::filesystem::path& path, int pieces) {
  constexpr uintmax_t kPiece = 1 << 16;
  std::error_code absent;
  const uintmax_t size = std::filesystem::file_size(path, absent);
  if (absent) return {};
  std::string facts = std::to_string(size);
  std::ifstream file(path, std::ios::binary);
  std::string bytes(std::min(size, kPiece), '\0');
  for (int i = 0; i < pieces; ++i) {
    file.seekg(static_cast<std::streamoff>((size - bytes.size()) * i / (pieces - 1)));
    file.read(bytes.data(), std::ssize(bytes));
    facts += bytes;
  }
  return nets::checksum_of(facts).substr(0, 24);
}

}  // namespace stillwatch::pipeline
