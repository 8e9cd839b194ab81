#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace stillwatch {

/// Who may read a new file. What holds secrets or pictures of passers-by is for its owner.
enum class Readers { as_usual, owner };

/// A file that appears whole or not at all. Write to draft(), then commit(); until then an earlier file of that name is
/// untouched, and without a commit the draft is removed. Missing folders are made.
class AtomicFile {
 public:
  explicit AtomicFile(const std::filesystem::path& path, Readers readers = Readers::as_usual);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  const std::filesystem::path& path() const { return path_; }
  const std::filesystem::path& draft() const { return draft_; }
  void commit() { commit_as(path_); }
  /// Commits under another name in the same folder.
  void commit_as(const std::filesystem::path& path);

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;
};

/// Writes through an AtomicFile.
void write_file(const std::filesystem::path& path, std::string_view bytes, Readers readers = Readers::as_usual);

std::string read_file(const std::filesystem::path& path);

/// The extension in lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

/// What errno says.
std::string last_system_error();

}  // namespace stillwatch
