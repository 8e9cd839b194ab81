#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stillwatch/core/bounded_files.h"
#include "stillwatch/core/files.h"

// Files in the safetensors layout: a JSON header, then named arrays. Downloaded weights come this way. Our own models
// add their format's name and version, to be known by their content, and checksums, so that damage is noticed.
namespace stillwatch {

using Shape = std::vector<int64_t>;

/// The product of the dimensions.
int64_t element_count(const Shape& shape);

/// One of Stillwatch's stored formats.
struct FileFormat {
  std::string_view name;  ///< As messages say it, such as "scene model". It is stored, so it never changes.
  int version = 1;        ///< What this program writes, and the newest that it reads.
};

/// A tensor file, mapped into memory. Whatever is wrong with it, or missing from it, is an Error that names it.
/// Copies share the mapping.
class TensorFile {
 public:
  explicit TensorFile(const std::filesystem::path& path);
  /// Also refuses a file of another format, or of a newer version, or that has changed since it was written.
  TensorFile(const std::filesystem::path& path, const FileFormat& format);

  const std::filesystem::path& path() const { return path_; }
  /// The version of the format that the file was written in; 0 if it is none of ours.
  int version() const { return version_; }

  bool has_text(const std::string& key) const { return texts_.contains(key); }
  const std::string& text(const std::string& key) const;

  std::vector<std::string> names() const;
  bool has(const std::string& name) const { return entries_.contains(name); }
  const Shape& shape(const std::string& name) const { return entry(name).shape; }
  /// A copy of a tensor's elements. T is float, double, int32_t, int64_t, int8_t or uint8_t, as it was written.
  template <class T = float>
  std::vector<T> values(const std::string& name) const;
  /// The same, for a tensor that must have this shape.
  template <class T = float>
  std::vector<T> values(const std::string& name, const Shape& expected) const;

 private:
  struct Entry {
    std::string type;
    Shape shape;
    std::string_view bytes;
    std::string checksum;  ///< Empty where the file has none.
  };
  void parse();
  void take_checksums();
  const Entry& entry(const std::string& name) const;

  std::filesystem::path path_;
  MappedFile mapping_;
  std::string_view header_;
  std::map<std::string, std::string> texts_;
  std::map<std::string, Entry> entries_;
  int version_ = 0;
};

/// The name of the Stillwatch format that a file holds; nothing for any other file, or for none. A file that starts as
/// a tensor file does, but is damaged, is an Error.
std::optional<std::string> format_of(const std::filesystem::path& path);

/// Gathers the contents of a tensor file. The same contents always give the same bytes.
class TensorFileWriter {
 public:
  explicit TensorFileWriter(const FileFormat& format);

  /// Text is UTF-8; any other byte is stored as U+FFFD.
  void set_text(const std::string& key, std::string text) { texts_[key] = std::move(text); }
  /// Copies element_count(shape) values. T is as for TensorFile::values.
  template <class T>
  void add(const std::string& name, const Shape& shape, const T* values);
  template <class T>
  void add(const std::string& name, const std::vector<T>& values) {
    add(name, {static_cast<int64_t>(values.size())}, values.data());
  }

  /// Writes atomically.
  void write(const std::filesystem::path& path, Readers readers = Readers::as_usual) const;

 private:
  struct Entry {
    std::string_view type;
    Shape shape;
    std::string bytes;
  };
  std::map<std::string, std::string> texts_;
  std::map<std::string, Entry> entries_;
};

}  // namespace stillwatch
