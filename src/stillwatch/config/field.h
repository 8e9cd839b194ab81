#pragma once

#include <algorithm>
#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "stillwatch/core/region.h"

// An options struct holds its defaults, and its fields() describes each option once. The flag, the TOML key, the help,
// the range check and what a folder of results remembers all come from that table.
namespace stillwatch::config {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// The numbers that an option takes. NaN is in no range.
struct Range {
  double least = -kInfinity;
  double most = kInfinity;
  bool takes_least = true;
  bool takes_most = true;

  static Range from(double least, double most = kInfinity) { return {least, most}; }
  static Range above(double least, double most = kInfinity) { return {least, most, false}; }
  /// Without `most` itself, so by default any finite number.
  Range below(double bound = kInfinity) const { return {least, bound, takes_least, false}; }

  bool contains(double number) const;
  /// Such as "from 0 to 1" or "above 0".
  std::string text() const;
};

/// A value that is one of a few words.
struct Choice {
  std::vector<std::string> words;
  std::function<std::string()> get;
  /// Takes one of the words, or what get() gave.
  std::function<void(const std::string&)> set;
};

Choice one_of(std::string& value, std::vector<std::string> words);

/// `names` are in the order of the enumerators, and must outlive the result.
template <class Enum>
Choice one_of(Enum& value, std::span<const std::string_view> names) {
  return {{names.begin(), names.end()},
          [&value, names] { return std::string(names[std::to_underlying(value)]); },
          [&value, names](const std::string& word) {
            value = static_cast<Enum>(std::ranges::find(names, word) - names.begin());
          }};
}

using Value = std::variant<bool*, int*, float*, double*, std::optional<bool>*, std::optional<int>*,
                           std::optional<float>*, std::optional<double>*, std::string*, std::filesystem::path*,
                           std::vector<std::string>*, std::vector<Region>*, Choice>;

/// Where a configuration file has an option.
enum class Scope {
  none,
  site,
  camera,
  /// In a [[camera]] of the file, but not in one that is added through the API.
  trusted_camera,
};

/// One option. It points into its struct, which must stay where it is.
struct Field {
  /// The key min_size is also the flag --min-size, and `min_size` in errors.
  std::string name;
  Value value;
  std::string help;
  Range range;
  /// For what a range cannot say: gives what the value must be if it is not, and else nothing.
  std::function<std::string()> rule;
  Scope scope = Scope::none;
  /// If not, a folder of results can be resumed with another value.
  bool changes_results = true;
  /// It may name a file that is read, and it is the file's content that results depend on.
  bool names_input = false;
  /// Its heading in the help.
  std::string group;

  /// Empty if it is unset.
  std::string text() const;
  /// What is wrong with its value, such as "must be from 0 to 1, not 2", or nothing.
  std::optional<std::string> problem() const;
  /// From the same field of another struct.
  void assign(const Field& other) const;
};

using Fields = std::vector<Field>;
/// The text of options, by their names.
using Values = std::map<std::string, std::string>;

/// Throws a UsageError for the first that has a problem.
void check_fields(const Fields& fields);
template <class Options>
void check(Options options) {
  check_fields(options.fields());
}

Values values_of(const Fields& fields);
Fields in_group(const std::string& group, Fields fields);
Fields in_scopes(Fields fields, std::initializer_list<Scope> scopes);
Fields named(Fields fields, const std::vector<std::string>& names);
/// Gives those of `to` that are also in `from` the values there.
void assign(const Fields& to, const Fields& from);

}  // namespace stillwatch::config
