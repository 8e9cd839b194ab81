#include "stillwatch/service/config/section.h"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <format>
#include <nlohmann/json.hpp>
#include <numeric>
#include <ranges>

#include "stillwatch/core/bounded_files.h"
#include "stillwatch/core/error.h"
#include "stillwatch/core/json.h"
#include "stillwatch/core/limits.h"
#include "stillwatch/core/text.h"

namespace stillwatch::service {
namespace fs = std::filesystem;
namespace {

constexpr size_t kMaxTextBytes = 2048;
constexpr size_t kMaxNameBytes = 128;

template <class T, class... Types>
constexpr bool is_any_of = (std::is_same_v<T, Types> || ...);

/// Levenshtein distance, ignoring case. It is quartered where one word is part of the other, as "temperature" is of
/// "max_temperature".
int edit_distance(const std::string& a, const std::string& b) {
  std::vector<int> row(b.size() + 1);
  std::ranges::iota(row, 0);
  for (const char letter : a) {
    int diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const int replaced = diagonal + (std::tolower(letter) == std::tolower(b[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  const bool part = a.contains(b) || b.contains(a);
  return part ? (row.back() + 3) / 4 : row.back();
}

}  // namespace

std::string suggestion(const std::string& typed, const std::vector<std::string>& words) {
  if (words.empty()) return "";
  const std::string start = typed.substr(0, kMaxNameBytes);
  return std::format("; did you mean \"{}\"?",
                     std::ranges::min(words, {}, [&](const std::string& word) { return edit_distance(start, word); }));
}

Section::Keys keys_with(Section::Keys keys, const config::Fields& fields) {
  keys.append_range(fields | std::views::transform(&config::Field::name));
  return keys;
}

Document Document::from_json(const Json& json) { return {std::make_shared<Json>(json)}; }

Section::Section(const Document& document, const Json& table, std::string path, const Keys& keys)
    : document_(&document), table_(&table), path_(std::move(path)) {
  require(table.is_object(), "{}expected a table of settings, with keys such as \"{}\"", where(), keys.front());
  for (const auto& [key, value] : table.items()) {
    require(std::ranges::contains(keys, key), "{}unknown key {}{}", where(key), json_text(key.substr(0, kMaxNameBytes)),
            suggestion(key, keys));
  }
}

const Json* Section::find(const std::string& key) const {
  const auto found = table_->find(key);
  return found == table_->end() || found->is_null() ? nullptr : &*found;
}

std::optional<Section> Section::table(const std::string& key, const Keys& keys) const {
  if (!has(key)) return std::nullopt;
  if (!find(key)->is_object()) fail(key, std::format("must be one table, written [{}]", key));
  return Section(*document_, *find(key), std::format("{}/{}", path_, key), keys);
}

std::vector<Section> Section::tables(const std::string& key, const Keys& keys) const {
  if (!has(key)) return {};
  const Json& list = *find(key);
  if (list.is_object()) return {*table(key, keys)};
  if (!list.is_array()) fail(key, "must be a list of tables");
  std::vector<Section> sections;
  sections.reserve(list.size());
  for (size_t i = 0; i < list.size(); ++i) {
    sections.push_back({*document_, list[i], std::format("{}/{}/{}", path_, key, i), keys});
  }
  return sections;
}

std::optional<std::string> Section::text(const std::string& key) const {
  if (!has(key)) return std::nullopt;
  if (!find(key)->is_string()) fail(key, "must be text, in quotes");
  std::string value = *find(key);
  if (value.size() > kMaxTextBytes) fail(key, std::format("is longer than {} bytes", kMaxTextBytes));
  if (std::ranges::any_of(value, [](unsigned char c) { return std::iscntrl(c) != 0; })) {
    fail(key, "holds a control character; a backslash is written \\\\");
  }
  return value;
}

std::vector<std::string> Section::texts(const std::string& key) const {
  if (!has(key)) return {};
  if (find(key)->is_string()) return {*text(key)};
  if (!find(key)->is_array() || !std::ranges::all_of(*find(key), &Json::is_string)) {
    fail(key, "must be text in quotes, or a list of such");
  }
  return *find(key);
}

std::string Section::name(const std::string& key) const {
  if (!has(key)) fail(key, "is missing");
  check_name(key, *text(key));
  return *text(key);
}

void Section::check_name(const std::string& key, const std::string& name) const {
  if (name.find_first_not_of(" .") == std::string::npos) fail(key, "must hold more than spaces and dots");
  if (name.size() > kMaxNameBytes) fail(key, std::format("is longer than {} bytes", kMaxNameBytes));
}

std::optional<double> Section::number(const std::string& key, double least, double most) const {
  return number(key, config::Range::from(least, most));
}

std::optional<double> Section::number(const std::string& key, const config::Range& range) const {
  if (!has(key)) return std::nullopt;
  const Json& value = *find(key);
  if (!value.is_number() || !range.contains(value)) {
    fail(key, std::format("must be a number {}{}", range.text(), value.is_string() ? ", with no quotes" : ""));
  }
  return value.get<double>();
}

std::optional<int> Section::whole_number(const std::string& key, int least, int most) const {
  const std::optional<double> value = number(key, least, most);
  if (value && *value != std::floor(*value)) fail(key, "must be a whole number");
  return value.transform([](double whole) { return static_cast<int>(whole); });
}

std::optional<bool> Section::flag(const std::string& key) const {
  if (!has(key)) return std::nullopt;
  if (!find(key)->is_boolean()) fail(key, "must be true or false, with no quotes");
  return find(key)->get<bool>();
}

fs::path Section::resolve(const std::string& path) const {
  const char* home = std::getenv("HOME");
  return path.starts_with("~/") && home != nullptr ? fs::path(home) / path.substr(2)
                                                   : document_->file.parent_path() / path;
}

fs::path Section::path(const std::string& key) const { return has(key) ? resolve(*text(key)) : fs::path(); }

fs::path Section::existing_path(const std::string& key) const {
  std::error_code unreadable;
  if (has(key) && !fs::exists(path(key), unreadable))
    fail(key, std::format("names {}, which does not exist", path(key).string()));
  return path(key);
}

std::optional<std::string> Section::secret(const std::string& key) const {
  const std::string in_variable = key + "_env";
  const std::string in_file = key + "_file";
  if (std::ranges::count(std::array{has(key), has(in_variable), has(in_file)}, true) > 1) {
    fail(key, std::format("can come from only one of {}, {} and {}", key, in_variable, in_file));
  }
  if (has(in_variable)) {
    const char* value = std::getenv(text(in_variable)->c_str());
    if (value == nullptr || *value == 0) fail(in_variable, "names an environment variable that is not set");
    return value;
  }
  if (!has(in_file)) return text(key);
  std::string value = read_text(existing_path(in_file), limits::kSettingsBytes);
  value.resize(std::min(value.size(), value.find_first_of("\r\n")));
  if (value.empty() || value.size() > kMaxTextBytes)
    fail(in_file, "names a file whose first line is empty or too long");
  if (!is_utf8(value)) fail(in_file, "names a file that is not UTF-8 text");
  return value;
}

std::vector<int> Section::choices(const std::string& key, const Keys& words) const {
  std::vector<int> chosen;
  for (const std::string& word : texts(key)) {
    const auto found = std::ranges::find(words, word);
    if (found == words.end()) {
      fail(key, std::format("takes {}, not {}{}", join(words, ", "), json_text(word), suggestion(word, words)));
    }
    chosen.push_back(static_cast<int>(found - words.begin()));
  }
  return chosen;
}

void Section::read(const config::Fields& fields) const {
  for (const config::Field& field : fields) {
    if (!has(field.name)) continue;
    read(field);
    if (const std::optional<std::string> problem = field.problem()) fail(field.name, *problem);
  }
}

void Section::read(const config::Field& field) const {
  const std::string& key = field.name;
  const auto take = [&]<class T>(const T& target) {
    if constexpr (is_any_of<T, bool*, std::optional<bool>*>) {
      const bool value = *flag(key);
      *target = value;
    } else if constexpr (is_any_of<T, int*, std::optional<int>*>) {
      const int value = *whole_number(key, field.range.least, std::min<double>(field.range.most, INT_MAX));
      *target = value;
    } else if constexpr (is_any_of<T, float*, double*, std::optional<float>*, std::optional<double>*>) {
      const double value = *number(key, field.range);
      *target = value;
    } else if constexpr (is_any_of<T, std::string*>) {
      *target = field.names_input && fs::is_regular_file(path(key)) ? path(key).string() : *text(key);
    } else if constexpr (is_any_of<T, fs::path*>) {
      *target = field.names_input ? existing_path(key) : path(key);
    } else if constexpr (is_any_of<T, std::vector<std::string>*>) {
      *target = texts(key);
    } else if constexpr (is_any_of<T, config::Choice>) {
      const std::string word = *text(key);
      choices(key, target.words);
      target.set(word);
    } else {
      std::unreachable();  // A file's regions are part of its layout.
    }
  };
  std::visit(take, field.value);
}

std::string Section::where(const std::string& key) const {
  if (document_->file.empty()) return "";
  for (const std::string& path : {std::format("{}/{}", path_, key), path_}) {
    if (document_->lines.contains(path))
      return std::format("{}:{}: ", document_->file.string(), document_->lines.at(path));
  }
  return document_->file.string() + ": ";
}

void Section::fail(const std::string& key, const std::string& problem) const {
  throw UsageError("{}\"{}\" {}", where(key), key, problem);
}

}  // namespace stillwatch::service
