#include "stillwatch/core/csv.h"

#include <algorithm>
#include <limits>

#include "stillwatch/core/bounded_files.h"
#include "stillwatch/core/error.h"
#include "stillwatch/core/json.h"
#include "stillwatch/core/limits.h"
#include "stillwatch/core/text.h"

namespace stillwatch {
namespace {

constexpr std::string_view no_break_space = "\xC2\xA0";

bool is_utf8_text(const std::string& text) { return !text.contains('\0') && is_utf8(text); }

std::string_view trimmed(std::string_view text) {
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {std::string_view(" "), std::string_view("\t"), no_break_space}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

class RowScanner {
 public:
  RowScanner(std::string_view text, char delimiter) : rest_(text), ends_{delimiter, '\r', '\n'} {}

  bool at_end() const { return rest_.empty(); }
  bool quote_left_open() const { return quote_left_open_; }
  /// Cells so far with a quote in their middle, a sign of the wrong delimiter.
  int stray_quotes() const { return stray_quotes_; }

  /// Stops at the first cell past the limit.
  CsvRow next() {
    CsvRow row{line_, {cell()}};
    while (skip(ends_.front())) {
      row.cells.push_back(cell());
      if (row.cells.size() > limits::kCellsInRow) return row;
    }
    skip('\r');
    skip('\n');
    ++line_;
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    return row;
  }

 private:
  bool skip(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string cell() {
    take(rest_.find_first_not_of(' '));
    std::string text;
    for (bool first = true; skip('"'); first = false) {
      if (!first) text += '"';
      text += take(rest_.find('"'));
      quote_left_open_ = !skip('"');
    }
    line_ += static_cast<int>(std::ranges::count(text, '\n'));
    const std::string_view unquoted = take(rest_.find_first_of(ends_));
    if (unquoted.contains('"')) ++stray_quotes_;
    text += unquoted;
    return std::string(trimmed(text));
  }

  std::string_view rest_;
  std::string ends_;
  int line_ = 1;
  int stray_quotes_ = 0;
  bool quote_left_open_ = false;
};

/// The delimiter that splits the most of the first rows. A comma loses a tie, since it also occurs in text and numbers.
char delimiter_of(std::string_view text) {
  char best = ',';
  int most = std::numeric_limits<int>::min();
  for (const char candidate : {'\t', ';', ','}) {
    RowScanner scanner(text.substr(0, 1 << 16), candidate);
    int parted = 0;
    while (!scanner.at_end()) parted += scanner.next().cells.size() > 1 ? 1 : 0;
    if (parted == 0) continue;
    parted -= scanner.stray_quotes();
    if (parted > most) best = candidate;
    most = std::max(most, parted);
  }
  return best;
}

}  // namespace

void parse_csv(std::string_view text, std::string_view name, const std::function<void(const CsvRow&)>& visit) {
  // Excel's way of naming the delimiter.
  const bool declared = text.starts_with("sep=") && text.find_first_of("\r\n") == 5;
  RowScanner scanner(text, declared ? text[4] : delimiter_of(text));
  if (declared) scanner.next();

  while (!scanner.at_end()) {
    const CsvRow row = scanner.next();
    if (row.cells.size() > limits::kCellsInRow) {
      throw Error("{}, line {}: it is over the limit of {} cells", name, row.line, limits::kCellsInRow);
    }
    if (!std::ranges::all_of(row.cells, is_utf8_text)) {
      throw Error("{}, line {}: this is not UTF-8 text; save the file as \"CSV UTF-8\"", name, row.line);
    }
    if (scanner.quote_left_open()) throw Error("{}, line {}: a quote opens and never closes", name, row.line);
    if (!row.cells.empty()) visit(row);
  }
}

void read_csv(const std::filesystem::path& path, const std::function<void(const CsvRow&)>& visit) {
  parse_csv(read_text(path, limits::kTableBytes), path.string(), visit);
}

std::vector<std::string> read_names(const std::filesystem::path& path) {
  std::vector<std::string> names;
  parse_csv(read_text(path, limits::kSettingsBytes), path.string(), [&](const CsvRow& row) {
    if (std::ssize(names) == limits::kClasses) {
      throw Error("{}: it is over the limit of {} names", path.string(), limits::kClasses);
    }
    names.push_back(join(row.cells, ", "));
  });
  if (names.empty()) throw Error("{} holds no class names", path.string());
  return names;
}

std::string csv_cell(std::string_view text) {
  const size_t start = text.find_first_not_of(" \t\r\n");
  const bool formula = start != std::string_view::npos && std::string_view("=+-@").contains(text[start]);
  std::string cell = formula ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  // Also around semicolons and tabs, where a spreadsheet in another locale would start a new cell.
  return text.find_first_of(",;\t\"\r\n") == std::string_view::npos ? cell : '"' + cell + '"';
}

}  // namespace stillwatch
