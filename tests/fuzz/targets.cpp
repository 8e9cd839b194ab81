#include "targets.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <format>
#include <fstream>

#include "stillwatch/core/error.h"

namespace stillwatch::fuzz {
namespace fs = std::filesystem;
namespace {

/// The header, a zero byte, and the arrays.
std::string unframed(std::string file) {
  uint64_t length = 0;
  std::memcpy(&length, file.data(), sizeof length);
  file.erase(0, sizeof length).insert(length, 1, '\0');
  if (const size_t key = file.find(R"("stillwatch.checksums")"); key < length) {
    file.erase(key, file.find(',', key) + 1 - key);
  }
  return file;
}

std::string framed(std::string_view input) {
  const uint64_t length = std::min(input.find('\0'), input.size());
  return std::string(reinterpret_cast<const char*>(&length), sizeof length) + std::string(input).erase(length, 1);
}

struct ScratchRoot {
  fs::path path = fs::temp_directory_path() / std::format("stillwatch-fuzz-{}", getpid());
  ~ScratchRoot() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
};

}  // namespace

std::vector<Target> all_targets() {
  std::vector<Target> all;
  for (const auto& some : {text_targets(), model_targets(), service_targets()}) {
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

std::vector<std::string> seeds_of(const Target& target) {
  std::vector<std::string> seeds = target.samples();
  if (target.is_tensor_file) std::ranges::transform(seeds, seeds.begin(), unframed);
  return seeds;
}

bool run(const Target& target, std::string_view input) {
  try {
    target.read(target.is_tensor_file ? framed(input) : input);
    return true;
  } catch (const Error&) {
    return false;
  }
}

fs::path scratch(const std::string& name) {
  static const ScratchRoot root;
  fs::create_directories((root.path / name).parent_path());
  return root.path / name;
}

fs::path scratch(const std::string& name, std::string_view bytes) {
  fs::path path = scratch(name);
  fs::remove(path);  // Some file systems flush a file that is emptied and written again.
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

void must_hold(bool property, const char* what) {
  if (!property) throw std::logic_error(what);
}

}  // namespace stillwatch::fuzz
