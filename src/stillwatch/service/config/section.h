#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stillwatch/config/field.h"
#include "stillwatch/core/json.h"

namespace stillwatch::service {

/// Settings from a TOML file or from JSON, so that both pass the same checks.
struct Document {
  std::shared_ptr<const Json> root;
  /// The file, if there is one, and the line of each value by its path, such as "/camera/0/url".
  std::filesystem::path file;
  std::map<std::string, int> lines;

  static Document from_toml(const std::filesystem::path& file);
  static Document from_json(const Json& json);
};

/// One table of a Document, which must outlive it. Whatever is wrong is a UsageError that gives the line, and never a
/// value that may be secret. A key that is absent gives nothing, or an empty list.
class Section {
 public:
  using Keys = std::vector<std::string>;

  /// The top table. It may hold only these keys.
  Section(const Document& document, const Keys& keys) : Section(document, *document.root, "", keys) {}

  std::optional<Section> table(const std::string& key, const Keys& keys) const;
  std::vector<Section> tables(const std::string& key, const Keys& keys) const;

  bool has(const std::string& key) const { return find(key) != nullptr; }
  /// Null if it is absent.
  const Json* find(const std::string& key) const;
  std::optional<std::string> text(const std::string& key) const;
  /// A list, or one text.
  std::vector<std::string> texts(const std::string& key) const;
  /// Text that names something: not empty, not long, and on one line.
  std::string name(const std::string& key) const;
  void check_name(const std::string& key, const std::string& name) const;
  std::optional<double> number(const std::string& key, double least, double most) const;
  std::optional<int> whole_number(const std::string& key, int least, int most) const;
  std::optional<bool> flag(const std::string& key) const;
  /// Taken from the file's folder, or from the home folder after "~/". Empty if it is absent.
  std::filesystem::path path(const std::string& key) const;
  std::filesystem::path resolve(const std::string& path) const;
  /// Like path(), for what must be there.
  std::filesystem::path existing_path(const std::string& key) const;
  /// From KEY, from the variable that KEY_env names, or from the file that KEY_file names.
  std::optional<std::string> secret(const std::string& key) const;
  /// The index in `words` of each of the key's texts.
  std::vector<int> choices(const std::string& key, const Keys& words) const;
  /// Sets each of these whose name is a key of the table.
  void read(const config::Fields& fields) const;

  /// "FILE:LINE: " of the key or else of the table, or nothing without a file.
  std::string where(const std::string& key = "") const;
  [[noreturn]] void fail(const std::string& key, const std::string& problem) const;

 private:
  Section(const Document& document, const Json& table, std::string path, const Keys& keys);
  std::optional<double> number(const std::string& key, const config::Range& range) const;
  void read(const config::Field& field) const;

  const Document* document_;
  const Json* table_;
  std::string path_;
};

/// These keys, and the names of the fields.
Section::Keys keys_with(Section::Keys keys, const config::Fields& fields);

/// `; did you mean "NEAREST"?`, or nothing if there are no words.
std::string suggestion(const std::string& typed, const std::vector<std::string>& words);

}  // namespace stillwatch::service
