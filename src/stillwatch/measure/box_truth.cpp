#include "stillwatch/measure/box_truth.h"

#include <charconv>
#include <cmath>
#include <format>

#include "stillwatch/core/csv.h"
#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"

namespace stillwatch::measure {
namespace {

enum Column { kFrame, kId, kLeft, kTop, kWidth, kHeight, kConfidence, kClass };

bool is_header(const CsvRow& row) { return row.cells.front().find_first_of("0123456789") == std::string::npos; }

/// Spreadsheets in much of the world write 12,5. Before three digits, the comma could also be a thousands separator.
std::string with_decimal_point(std::string cell) {
  const size_t comma = cell.find(',');
  if (comma != std::string::npos && cell.size() - comma != 4) cell[comma] = '.';
  return cell;
}

std::pair<int64_t, LabelledBox> parse_row(const CsvRow& row, const std::string& file, int kinds) {
  if (row.cells.size() <= kHeight) {
    throw Error("{}, line {}: expected frame, id, left, top, width and height, with commas between", file, row.line);
  }
  const auto number = [&](Column column) {
    const std::string cell = with_decimal_point(row.cells[column]);
    double value = 0;
    const auto [end, failure] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
    if (failure != std::errc() || end != cell.data() + cell.size() || !(std::abs(value) < 1e9)) {
      throw Error("{}, line {}: \"{}\" is not a number such as 1234.5", file, row.line,
                  row.cells[column].substr(0, 40));
    }
    return value;
  };
  // Some spreadsheets write frame 1030 as 1.030.
  if (number(kFrame) != std::floor(number(kFrame))) {
    throw Error("{}, line {}: \"{}\" is not a frame's number such as 1234", file, row.line, row.cells[kFrame]);
  }
  if (number(kFrame) < 1) throw Error("{}, line {}: frames count from 1", file, row.line);
  const int kind = kinds > 1 && row.cells.size() > kClass ? static_cast<int>(number(kClass)) : 1;
  if (kind < 1 || kind > kinds) throw Error("{}, line {}: labels.txt has no line {}", file, row.line, kind);
  const auto side = [&](Column column) { return static_cast<float>(number(column)); };
  return {static_cast<int64_t>(number(kFrame)) - 1,
          {{side(kLeft), side(kTop), side(kWidth), side(kHeight)}, static_cast<int>(number(kId)), kind - 1}};
}

}  // namespace

BoxTruth read_box_truth(const std::filesystem::path& clip) {
  BoxTruth truth;
  truth.kinds = read_names(clip / "gt/labels.txt");
  const std::string file = clip / "gt/gt.txt";
  read_csv(file, [&](const CsvRow& row) {
    if (truth.frames.empty() && is_header(row)) return;
    const auto [frame, box] = parse_row(row, file, static_cast<int>(truth.kinds.size()));
    truth.frames[frame].push_back(box);
  });
  if (truth.frames.empty()) throw Error("{}: it holds no boxes", file);
  return truth;
}

void write_box_truth(const BoxTruth& truth, const std::filesystem::path& clip) {
  std::string rows;
  for (const auto& [frame, boxes] : truth.frames) {
    for (const auto& [box, id, kind] : boxes) {
      rows += std::format("{},{},{:.1f},{:.1f},{:.1f},{:.1f},1,{},1\n", frame + 1, id, box.left, box.top, box.width,
                          box.height, kind + 1);
    }
  }
  write_file(clip / "gt/gt.txt", rows);
  std::string names;
  for (const std::string& kind : truth.kinds) names += kind + '\n';
  write_file(clip / "gt/labels.txt", names);
}

}  // namespace stillwatch::measure
