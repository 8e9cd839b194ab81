#include "stillwatch/core/tensor_file.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <climits>
#include <cstring>
#include <format>
#include <fstream>
#include <nlohmann/json.hpp>
#include <ranges>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/core/json.h"
#include "stillwatch/core/limits.h"

namespace stillwatch {
namespace fs = std::filesystem;
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

constexpr size_t kLengthBytes = sizeof(uint64_t);
constexpr const char* kTextsKey = "__metadata__";
constexpr const char* kFormatKey = "stillwatch.format";
constexpr const char* kVersionKey = "stillwatch.version";
/// The checksum of the header without this entry's value, then that of each array in the order of their names.
constexpr const char* kChecksumsKey = "stillwatch.checksums";
constexpr size_t kChecksumDigits = 8;

template <class T>
constexpr std::string_view type_name() {
  if (std::is_same_v<T, float>) return "F32";
  if (std::is_same_v<T, double>) return "F64";
  if (std::is_same_v<T, int32_t>) return "I32";
  if (std::is_same_v<T, int64_t>) return "I64";
  return std::is_same_v<T, int8_t> ? "I8" : "U8";
}

/// Detects corruption but not tampering, and is about as fast as a copy.
std::string checksum_of(std::string_view bytes) {
  uint64_t sum = bytes.size();
  const auto mix = [&](uint64_t word) { sum = std::rotl((sum ^ word) * 0x9E3779B97F4A7C15, 29); };
  for (uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    mix(word);
  }
  for (const unsigned char byte : bytes) mix(byte);
  return std::format("{:08x}", static_cast<uint32_t>(sum ^ sum >> 32));
}

/// The length of the header, if the file starts as a tensor file does.
std::optional<uint64_t> header_length(std::string_view start) {
  if (start.size() <= kLengthBytes || start[kLengthBytes] != '{') return {};
  uint64_t length = 0;
  std::memcpy(&length, start.data(), kLengthBytes);
  if (length > limits::kTensorHeaderBytes) return {};
  return length;
}

/// Whether `bytes` hold exactly `shape` elements of `element_size`. It divides, since a product could overflow.
bool fills(const Shape& shape, size_t element_size, size_t bytes) {
  if (std::ranges::any_of(shape, [](int64_t side) { return side < 0; })) return false;
  if (std::ranges::contains(shape, 0)) return bytes == 0;
  for (const int64_t side : shape) {
    if (bytes % side != 0) return false;
    bytes /= side;
  }
  return bytes == element_size;
}

}  // namespace

int64_t element_count(const Shape& shape) { return std::ranges::fold_left(shape, int64_t{1}, std::multiplies<>()); }

TensorFile::TensorFile(const fs::path& path) : path_(path), mapping_(path, limits::kTensorFileBytes) {
  try {
    parse();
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
    throw NewerFormat("{} is a {} of version {}, and this program reads up to version {}: update Stillwatch",
                      path.string(), format.name, version_, format.version);
  }
  if (has_text(kChecksumsKey)) take_checksums();
}

void TensorFile::take_checksums() {
  const std::string& sums = text(kChecksumsKey);
  std::string rest(header_);
  rest.erase(std::min(rest.find(sums), rest.size()), sums.size());
  if (sums.size() != (entries_.size() + 1) * kChecksumDigits || !sums.starts_with(checksum_of(rest))) {
    throw Error("cannot read {}: its header is damaged", path_.string());
  }
  size_t at = 0;
  for (auto& [name, found] : entries_) found.checksum = sums.substr(at += kChecksumDigits, kChecksumDigits);
}

void TensorFile::parse() {
  const std::string_view file = mapping_.bytes();
  const std::optional<uint64_t> length = header_length(file);
  if (!length) throw Error("cannot read {}: it is not a model file", path_.string());
  if (*length > file.size() - kLengthBytes) throw Error("cannot read {}: it is cut short", path_.string());
  header_ = file.substr(kLengthBytes, *length);
  try {
    check_json_bounds(header_, INT_MAX);
  } catch (const Error&) {
    throw Error("cannot read {}: its header is damaged", path_.string());
  }
  const auto header = nlohmann::json::parse(header_);
  const std::string_view body = file.substr(kLengthBytes + *length);
  uint64_t claimed = 0;
  for (const auto& [name, fields] : header.items()) {
    if (name == kTextsKey) {
      fields.get_to(texts_);
      continue;
    }
    const nlohmann::json& offsets = fields.at("data_offsets");
    const auto is_count = std::mem_fn(&nlohmann::json::is_number_unsigned);
    if (!std::ranges::all_of(offsets, is_count) || !std::ranges::all_of(fields.at("shape"), is_count)) {
      throw Error("cannot read {}: its header is damaged", path_.string());
    }
    const auto [begin, end] = offsets.get<std::array<uint64_t, 2>>();
    if (begin > end || end > body.size()) throw Error("cannot read {}: it is cut short", path_.string());
    entries_[name] = {fields.at("dtype"), fields.at("shape").get<Shape>(), body.substr(begin, end - begin)};
    claimed += end - begin;
  }
  // Arrays that overlap would let a small file fill the memory.
  if (claimed > body.size()) throw Error("cannot read {}: its header is damaged", path_.string());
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

std::vector<std::string> TensorFile::names() const { return {std::from_range, std::views::keys(entries_)}; }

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
  if (!found.checksum.empty() && found.checksum != checksum_of(found.bytes)) {
    throw Error("cannot read {}: '{}' is damaged", path_.string(), name);
  }
  // A copy, since the layout does not promise alignment.
  std::vector<T> copy(found.bytes.size() / sizeof(T));
  std::ranges::copy(found.bytes, reinterpret_cast<char*>(copy.data()));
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
  if (!header_length({start.data(), start.size()})) return {};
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

void TensorFileWriter::write(const fs::path& path, Readers readers) const {
  nlohmann::json header = {{kTextsKey, texts_}};
  header[kTextsKey][kChecksumsKey] = "";
  std::string sums;
  size_t offset = 0;
  for (const auto& [name, entry] : entries_) {
    header[name] = {
        {"dtype", entry.type}, {"shape", entry.shape}, {"data_offsets", {offset, offset + entry.bytes.size()}}};
    offset += entry.bytes.size();
    sums += checksum_of(entry.bytes);
  }
  std::string text = json_text(header);
  text.append((kLengthBytes - text.size() % kLengthBytes) % kLengthBytes, ' ');
  const std::string before_sums = std::format(R"("{}":")", kChecksumsKey);
  text.insert(text.find(before_sums) + before_sums.size(), checksum_of(text) + sums);
  const uint64_t length = text.size();
  if (length > limits::kTensorHeaderBytes)
    throw Error("cannot write {}: its names and texts pass 16 MB", path.string());
  std::string bytes(reinterpret_cast<const char*>(&length), kLengthBytes);
  bytes.reserve(kLengthBytes + length + offset);
  bytes += text;
  for (const auto& [name, entry] : entries_) bytes += entry.bytes;
  write_file(path, bytes, readers);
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
