#include "stillwatch/detect/recognition.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "stillwatch/core/error.h"
#include "stillwatch/core/text.h"
#include "stillwatch/detect/detector.h"

namespace stillwatch::detect {
namespace {

using Names = std::vector<std::string_view>;

constexpr int kCocoClasses = 80;

template <class Test>
bool in_every_row(const Table& table, const Test& test) {
  for (int i = 0; i < table.rows; ++i) {
    if (!test(table.row(i))) return false;
  }
  return true;
}

/// YOLOX gives offsets within a cell, and logarithms of sizes. Decoded boxes run to the size of the input.
bool is_raw(const Table& table) {
  return in_every_row(table,
                      [](auto row) { return std::ranges::all_of(row.first(4), [](float v) { return v < 24; }); });
}

Names readings_of_one(const Table& table, Size input) {
  constexpr int kAnchors = 3;
  constexpr int kMostFinalBoxes = 300;
  Names names;
  if (table.rows > 4 && (!grids_of(table.columns, input).empty() || table.rows == kCocoClasses + 4)) {
    names.emplace_back("yolov8");
  }
  if (table.columns > 5 && table.rows % kAnchors == 0 && !grids_of(table.rows / kAnchors, input).empty()) {
    names.emplace_back("yolov5");
  }
  if (table.columns > 5 && !grids_of(table.rows, input).empty() && is_raw(table)) names.emplace_back("yolox");
  if (table.columns == 6 && table.rows <= kMostFinalBoxes &&
      in_every_row(table, [](auto row) { return is_class_id(row[5]); })) {
    names.emplace_back("yolov10");
  }
  return names;
}

Names readings_of_two(const Outputs& outputs) {
  constexpr int kDetrQueries = 100;
  constexpr int kDetrColumns = 92;
  constexpr int kRtDetrQueries = 300;
  const auto is_yolov4_boxes = [](const nets::Tensor& output) {
    return output.shape.size() == 4 && output.shape[2] == 1 && output.shape[3] == 4;
  };
  if (std::ranges::any_of(outputs, is_yolov4_boxes)) return {"yolov4"};
  const Table scores = two_tables(outputs, false).scores;
  if (scores.columns == kDetrColumns) return {"detr"};
  // DETR's descendants with 91 classes take RT-DETR's scores and DETR's input. Exports of YOLO-NAS and others have
  // RT-DETR's shapes but for their thousands of rows.
  if (scores.columns == kDetrColumns - 1 || scores.rows > kRtDetrQueries) return {};
  Names names;
  if (scores.rows == kDetrQueries) names.emplace_back("detr");
  if (scores.rows == kRtDetrQueries || scores.columns == kCocoClasses) names.emplace_back("rt-detr");
  return names;
}

}  // namespace

const Family& recognise_family(const Outputs& outputs, Size input, std::string_view model) {
  Names names;
  if (const Table table = only_table(outputs); table.rows > 0) names = readings_of_one(table, input);
  if (two_tables(outputs, true).boxes.rows > 0) names = readings_of_two(outputs);
  if (names.size() == 1) return family_named(names.front());
  const std::string choices =
      names.empty() ? std::format("one of {}", join(detector_families(), ", ")) : join(names, " or ");
  throw Error("cannot tell which family of detectors {} is from its outputs {}: say {} with `detector_family`", model,
              shapes_of(outputs), choices);
}

}  // namespace stillwatch::detect
