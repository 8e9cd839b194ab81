#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

// Reading the files that users name. One of over `most_bytes` is refused before it is read.
namespace stillwatch {

/// The bytes of a file or a pipe, without the byte-order mark that Windows puts before UTF-8.
std::string read_text(const std::filesystem::path& path, uint64_t most_bytes);

/// A file that is not empty, mapped into memory, so that only what is looked at is read. Copies share the mapping.
class MappedFile {
 public:
  MappedFile(const std::filesystem::path& path, uint64_t most_bytes);

  std::string_view bytes() const { return {start_.get(), size_}; }

 private:
  std::shared_ptr<const char> start_;
  size_t size_ = 0;
};

}  // namespace stillwatch
