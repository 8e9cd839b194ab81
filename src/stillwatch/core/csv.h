#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace stillwatch {

struct CsvRow {
  int line = 0;  ///< Where the row starts, counted from 1.
  /// Without their quotes or the spaces around them. Empty cells at the end of a row are dropped.
  std::vector<std::string> cells;
};

/// Reads delimited UTF-8 text as spreadsheets and people save it: with any line ending, with quotes, and with commas,
/// semicolons or tabs between cells. Rows with nothing in them are left out.
/// Errors start with `name` and the line.
void parse_csv(std::string_view text, std::string_view name, const std::function<void(const CsvRow&)>& visit);

void read_csv(const std::filesystem::path& path, const std::function<void(const CsvRow&)>& visit);

/// A file with a name on each line. It is not empty.
std::vector<std::string> read_names(const std::filesystem::path& path);

/// Text as one cell of a comma-separated row. What a spreadsheet would run as a formula gets an apostrophe in front, so
/// write numbers without this.
std::string csv_cell(std::string_view text);

}  // namespace stillwatch
