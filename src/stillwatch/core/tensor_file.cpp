#include "stillwatch/core/tensor_file.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <numeric>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"

namespace stillwatch {
namespace fs = std::filesystem;
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

constexpr size_t kLengthBytes = sizeof(uint64_t);
constexpr uint64_t kMaxHeaderBytes = 16 << 20;
constexpr int kMaxHeaderDepth = 3;
constexpr const char* kTextsKey = "__metadata__";
constexpr const char* kFormatKey = "stillwatch.format";
constexpr const char* kVersionKey = "stillwatch.version";

template <class T>
constexpr std::string_view type_name() {
  if (std::is_same_v<T, float>) return "F32";
  if (std::is_same_v<T, double>) return "F64";
  if (std::is_same_v<T, int32_t>) return "I32";
  if (std::is_same_v<T, int64_t>) return "I64";
  return std::is_same_v<T, int8_t> ? "I8" : "U8";
}

/// The length of the header, if the file starts as a tensor file does.
std::optional<uint64_t> header_length(std::span<const std::byte> start) {
  if (start.size() <= kLengthBytes || start[kLengthBytes] != std::byte{'{'}) return {};
  uint64_t length = 0;
  std::memcpy(&length, start.data(), kLengthBytes);
  if (length > kMaxHeaderBytes) return {};
  return length;
}

/// Whether `bytes` hold exactly `shape` elements of `element_size`. It divides, since a product could overflow.
bool fills(const Shape& shape, size_t element_size, size_t bytes) {
  if (std::ranges::any_of(shape, [](int64_t side) { return side < 0; })) return false;
  if (std::ranges::count(shape, 0) > 0) return bytes == 0;
  for (const int64_t side : shape) {
    if (bytes % side != 0) return false;
    bytes /= side;
  }
  return bytes == element_size;
}

}  // namespace

int64_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>());
}

TensorFile::TensorFile(const fs::path& path) : path_(path) {
  std::error_code failure;
  const size_t size = fs::file_size(path, failure);
  if (failure) throw Error("cannot read {}: {}", path.string(), failure.message());
  if (size == 0) throw Error("cannot read {}: it is empty", path.string());
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw Error("cannot read {}: {}", path.string(), last_system_error());
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const std::string cause = last_system_error();
  close(descriptor);
  if (start == MAP_FAILED) throw Error("cannot read {}: {}", path.string(), cause);
  mapping_ = std::shared_ptr<void>(start, [size](void* mapped) { munmap(mapped, size); });
  try {
    parse({static_cast<const std::byte*>(start), size});
  } catch (const nlohmann::json::exception&) {
    throw Error("cannot read {}: its header is damaged", path.string());
  }
}

TensorFile::TensorFile(const fs::path& path, const FileFormat& format) : TensorFile(path) {
  if (!has_text(kFormatKey)) throw Error("{} is not a Stillwatch {}", path.string(), format.name);
  if (text(kFormatKey) != format.name) {
    throw Error("{} is a Stillwatch {}, not a {}", path.string(), text(kFormatKey), format.name);
  }
  if (version_ < 1) throw Error("cannot read {}: its header is damaged", path.string());
  if (version_ > format.version) {
    throw Error("{} is a {} of version {}, and this program reads up to version {}: update Stillwatch", path.string(),
                format.name, version_, format.version);
  }
}

void TensorFile::parse(std::span<const std::byte> file) {
  const std::optional<uint64_t> length = header_length(file);
  if (!length) throw Error("cannot read {}: it is not a model file", path_.string());
  if (*length > file.size() - kLengthBytes) throw Error("cannot read {}: it is cut short", path_.string());
  const auto* text_start = reinterpret_cast<const char*>(file.data() + kLengthBytes);
  const auto limit_depth = [&](int depth, nlohmann::json::parse_event_t /*event*/, const nlohmann::json& /*value*/) {
    if (depth > kMaxHeaderDepth) throw Error("cannot read {}: its header is damaged", path_.string());
    return true;
  };
  const auto header = nlohmann::json::parse(text_start, text_start + *length, limit_depth);
  const auto body = file.subspan(kLengthBytes + *length);
  for (const auto& [name, fields] : header.items()) {
    if (name == kTextsKey) {
      fields.get_to(texts_);
      continue;
    }
    const auto [begin, end] = fields.at("data_offsets").get<std::array<uint64_t, 2>>();
    if (begin > end || end > body.size()) throw Error("cannot read {}: it is cut short", path_.string());
    entries_[name] = {fields.at("dtype"), fields.at("shape").get<Shape>(), body.subspan(begin, end - begin)};
  }
  if (has_text(kVersionKey)) {
    const std::string& digits = text(kVersionKey);
    std::from_chars(digits.data(), digits.data() + digits.size(), version_);
  }
}

const std::string& TensorFile::text(const std::string& key) const {
  const auto found = texts_.find(key);
  if (found == texts_.end()) throw Error("cannot read {}: it lacks '{}'", path_.string(), key);
  return found->second;
}

std::vector<std::string> TensorFile::names() const {
  std::vector<std::string> all;
  all.reserve(entries_.size());
  for (const auto& [name, unused] : entries_) all.push_back(name);
  return all;
}

const TensorFile::Entry& TensorFile::entry(const std::string& name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) throw Error("cannot read {}: it lacks '{}'", path_.string(), name);
  return found->second;
}

template <class T>
std::vector<T> TensorFile::values(const std::string& name) const {
  const Entry& found = entry(name);
  if (found.type != type_name<T>() || !fills(found.shape, sizeof(T), found.bytes.size())) {
    throw Error("cannot read {}: '{}' is not an array of {} in its stated shape", path_.string(), name, type_name<T>());
  }
  // A copy, since the layout does not promise alignment.
  std::vector<T> copy(found.bytes.size() / sizeof(T));
  std::ranges::copy(found.bytes, std::as_writable_bytes(std::span(copy)).data());
  return copy;
}

template <class T>
std::vector<T> TensorFile::values(const std::string& name, const Shape& expected) const {
  if (shape(name) != expected) {
    throw Error("cannot read {}: '{}' has shape {}, not {}", path_.string(), name, shape(name), expected);
  }
  return values<T>(name);
}

std::optional<std::string> format_of(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return {};
  std::array<char, kLengthBytes + 1> start{};
  std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  if (!header_length(std::as_bytes(std::span(start)))) return {};
  const TensorFile file(path);
  if (!file.has_text(kFormatKey)) return {};
  return file.text(kFormatKey);
}

TensorFileWriter::TensorFileWriter(const FileFormat& format)
    : texts_{{kFormatKey, std::string(format.name)}, {kVersionKey, std::to_string(format.version)}} {}

template <class T>
void TensorFileWriter::add(const std::string& name, const Shape& shape, const T* values) {
  const auto* first = reinterpret_cast<const char*>(values);
  entries_[name] = {type_name<T>(), shape, std::string(first, first + element_count(shape) * sizeof(T))};
}

void TensorFileWriter::write(const fs::path& path) const {
  nlohmann::json header = {{kTextsKey, texts_}};
  size_t offset = 0;
  for (const auto& [name, entry] : entries_) {
    header[name] = {
        {"dtype", entry.type}, {"shape", entry.shape}, {"data_offsets", {offset, offset + entry.bytes.size()}}};
    offset += entry.bytes.size();
  }
  std::string text = header.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  text.append((kLengthBytes - text.size() % kLengthBytes) % kLengthBytes, ' ');
  const uint64_t length = text.size();
  if (length > kMaxHeaderBytes) throw Error("cannot write {}: its names and texts pass 16 MB", path.string());
  std::string bytes(reinterpret_cast<const char*>(&length), kLengthBytes);
  bytes.reserve(kLengthBytes + length + offset);
  bytes += text;
  for (const auto& [name, entry] : entries_) bytes += entry.bytes;
  write_file(path, bytes);
}

template std::vector<float> TensorFile::values(const std::string&) const;
template std::vector<float> TensorFile::values(const std::string&, const Shape&) const;
template void TensorFileWriter::add(const std::string&, const Shape&, const float*);
template std::vector<double> TensorFile::values(const std::string&) const;
template std::vector<double> TensorFile::values(const std::string&, const Shape&) const;
template void TensorFileWriter::add(const std::string&, const Shape&, const double*);
template std::vector<int32_t> TensorFile::values(const std::string&) const;
template std::vector<int32_t> TensorFile::values(const std::string&, const Shape&) const;
template void TensorFileWriter::add(const std::string&, const Shape&, const int32_t*);
template std::vector<int64_t> TensorFile::values(const std::string&) const;
template std::vector<int64_t> TensorFile::values(const std::string&, const Shape&) const;
template void TensorFileWriter::add(const std::string&, const Shape&, const int64_t*);
template std::vector<int8_t> TensorFile::values(const std::string&) const;
template std::vector<int8_t> TensorFile::values(const std::string&, const Shape&) const;
template void TensorFileWriter::add(const std::string&, const Shape&, const int8_t*);
template std::vector<uint8_t> TensorFile::values(const std::string&) const;
template std::vector<uint8_t> TensorFile::values(const std::string&, const Shape&) const;
template void TensorFileWriter::add(const std::string&, const Shape&, const uint8_t*);

}  // namespace stillwatch
