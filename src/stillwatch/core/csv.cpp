#include "stillwatch/core/csv.h"

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"

namespace stillwatch {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view no_break_space = "\xC2\xA0";

bool is_utf8_text(const std::string& text) {
  if (text.find('\0') != std::string::npos) return false;
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return true;
  try {
    return !nlohmann::json(text).dump().empty();
  } catch (const nlohmann::json::type_error&) {
    return false;
  }
}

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

  CsvRow next() {
    CsvRow row{line_, {cell()}};
    while (skip(ends_.front())) row.cells.push_back(cell());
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
    if (unquoted.find('"') != std::string_view::npos) ++stray_quotes_;
    text += unquoted;
    return std::string(trimmed(text));
  }

  std::string_view rest_;
  std::string ends_;
  int line_ = 1;
  int stray_quotes_ = 0;
  bool quote_left_open_ = false;
};

/// The one that parts most of the first rows. A comma loses a tie, since it is also written in text and in numbers.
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

std::vector<CsvRow> parse_csv(std::string_view text, std::string_view name) {
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  // Excel's way of naming the delimiter.
  const bool declared = text.starts_with("sep=") && text.find_first_of("\r\n") == 5;
  RowScanner scanner(text, declared ? text[4] : delimiter_of(text));
  if (declared) scanner.next();

  std::vector<CsvRow> rows;
  while (!scanner.at_end()) {
    CsvRow row = scanner.next();
    if (!std::ranges::all_of(row.cells, is_utf8_text)) {
      throw Error("{}, line {}: this is not UTF-8 text; save the file as \"CSV UTF-8\"", name, row.line);
    }
    if (scanner.quote_left_open()) throw Error("{}, line {}: a quote opens and never closes", name, row.line);
    if (!row.cells.empty()) rows.push_back(std::move(row));
  }
  return rows;
}

std::vector<CsvRow> read_csv(const std::filesystem::path& path) { return parse_csv(read_file(path), path.string()); }

std::string csv_cell(std::string_view text) {
  const size_t start = text.find_first_not_of(" \t\r\n");
  const bool formula = start != std::string_view::npos && std::string_view("=+-@").find(text[start]) < 4;
  std::string cell = formula ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  // Also around semicolons and tabs, where a spreadsheet in another locale would start a new cell.
  return text.find_first_of(",;\t\"\r\n") == std::string_view::npos ? cell : '"' + cell + '"';
}

}  // namespace stillwatch
