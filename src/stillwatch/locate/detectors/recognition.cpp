#include "stillwatch/locate/detectors/recognition.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "stillwatch/core/error.h"
#include "stillwatch/locate/detector.h"

namespace stillwatch::locate {
namespace {

using Names = std::vector<std::string_view>;

constexpr int coco_classes = 80;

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
  constexpr int anchors = 3;
  constexpr int most_final_boxes = 300;
  Names names;
  if (table.rows > 4 && (!grids_of(table.columns, input).empty() || table.rows == coco_classes + 4)) {
    names.emplace_back("yolov8");
  }
  if (table.columns > 5 && table.rows % anchors == 0 && !grids_of(table.rows / anchors, input).empty()) {
    names.emplace_back("yolov5");
  }
  if (table.columns > 5 && !grids_of(table.rows, input).empty() && is_raw(table)) names.emplace_back("yolox");
  if (table.columns == 6 && table.rows <= most_final_boxes &&
      in_every_row(table, [](auto row) { return is_class_id(row[5]); })) {
    names.emplace_back("yolov10");
  }
  return names;
}

Names readings_of_two(const Outputs& outputs) {
  constexpr int detr_queries = 100;
  constexpr int detr_columns = 92;
  constexpr int rt_detr_queries = 300;
  const auto is_yolov4_boxes = [](const nets::Tensor& output) {
    return output.shape.size() == 4 && output.shape[2] == 1 && output.shape[3] == 4;
  };
  if (std::ranges::any_of(outputs, is_yolov4_boxes)) return {"yolov4"};
  const Table scores = two_tables(outputs, false).scores;
  if (scores.columns == detr_columns) return {"detr"};
  // DETR's descendants with 91 classes take RT-DETR's scores and DETR's input. Exports of YOLO-NAS and others have
  // RT-DETR's shapes but for their thousands of rows.
  if (scores.columns == detr_columns - 1 || scores.rows > rt_detr_queries) return {};
  Names names;
  if (scores.rows == detr_queries) names.emplace_back("detr");
  if (scores.rows == rt_detr_queries || scores.columns == coco_classes) names.emplace_back("rt-detr");
  return names;
}

}  // namespace

const Family& recognise_family(const Outputs& outputs, Size input, std::string_view model) {
  Names names;
  if (const Table table = only_table(outputs); table.rows > 0) names = readings_of_one(table, input);
  if (two_tables(outputs, true).boxes.rows > 0) names = readings_of_two(outputs);
  if (names.size() == 1) return family_named(names.front());
  const std::string choices = names.empty() ? fmt::format("one of {}", fmt::join(detector_families(), ", "))
                                            : fmt::format("{}", fmt::join(names, " or "));
  throw Error("cannot tell which family of detectors {} is from its outputs {}: say {} with --detector-family", model,
              shapes_of(outputs), choices);
}

}  // namespace stillwatch::locate
