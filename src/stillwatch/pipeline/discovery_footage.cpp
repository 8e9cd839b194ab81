#include "stillwatch/pipeline/discovery_footage.h"

#include <fmt/format.h>

#include <fstream>
#include <random>

#include "stillwatch/nets/store/checksum.h"

namespace stillwatch::pipeline {
namespace {

namespace fs = std::filesystem;

std::string fingerprint_of(const fs::path& path) {
  constexpr uintmax_t part = 1 << 16;
  constexpr int parts = 8;
  const uintmax_t size = fs::file_size(path);
  std::string facts = std::to_string(size);
  std::ifstream file(path, std::ios::binary);
  std::string bytes(std::min(size, part), '\0');
  for (int i = 0; i < parts; ++i) {
    file.seekg(static_cast<std::streamoff>((size - bytes.size()) * i / (parts - 1)));
    file.read(bytes.data(), std::ssize(bytes));
    facts += bytes;
  }
  return nets::checksum_of(facts).substr(0, 24);
}

}  // namespace

discover::Footage footage_of_file(const std::string& input, const std::string& settings) {
  return {input, fs::canonical(input), fingerprint_of(input) + '-' + nets::checksum_of(settings).substr(0, 8)};
}

discover::Footage footage_of_camera(const std::string& name) {
  std::random_device random;
  return {name, "", fmt::format("camera-{:08x}{:08x}", random(), random())};
}

bool is_still_there(const discover::Footage& footage) {
  return fs::is_regular_file(footage.path) && footage.key.starts_with(fingerprint_of(footage.path));
}

}  // namespace stillwatch::pipeline
