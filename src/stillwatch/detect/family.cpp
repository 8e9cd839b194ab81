#include "stillwatch/detect/family.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "stillwatch/core/error.h"
#include "stillwatch/core/text.h"
#include "stillwatch/detect/detector.h"

namespace stillwatch::detect {
namespace {

using Candidates = std::vector<Candidate>;

constexpr int kNotThisFamily = -1;

int at_least_one(int classes) { return classes > 0 ? classes : kNotThisFamily; }
float sigmoid(float x) { return 1 / (1 + std::exp(-x)); }
Box centred(std::span<const float> row) { return Box::around({row[0], row[1]}, row[2], row[3]); }
Box cornered(std::span<const float> row) { return Box::from_corners(row[0], row[1], row[2], row[3]); }
Box in_pixels(const Box& box, Size input) { return box.rescaled({1, 1}, input); }

Candidate best_of(std::span<const float> scores, const Box& box) {
  const auto best = std::ranges::max_element(scores);
  return {box, static_cast<int>(best - scores.begin()), *best};
}

template <class Read>
Candidates collect(int rows, float min_score, const Read& read) {
  Candidates candidates;
  for (int i = 0; i < rows; ++i) {
    if (const Candidate candidate = read(i); candidate.score > min_score) candidates.push_back(candidate);
  }
  return candidates;
}

Candidates decode_yolov4(const Outputs& outputs, Size input, float min_score) {
  const BoxesAndScores tables = two_tables(outputs, true);
  return collect(tables.boxes.rows, min_score,
                 [&](int i) { return best_of(tables.scores.row(i), in_pixels(cornered(tables.boxes.row(i)), input)); });
}

Candidate with_objectness(std::span<const float> row, const Box& box, float min_score) {
  if (row[4] <= min_score) return {.score = min_score};
  Candidate candidate = best_of(row.subspan(5), box);
  candidate.score *= row[4];
  return candidate;
}

Candidates decode_yolov5(const Outputs& outputs, Size /*input*/, float min_score) {
  const Table table = only_table(outputs);
  return collect(table.rows, min_score,
                 [&](int i) { return with_objectness(table.row(i), centred(table.row(i)), min_score); });
}

Candidates decode_yolov8(const Outputs& outputs, Size /*input*/, float min_score) {
  const Table table = only_table(outputs);
  std::vector<float> column(table.rows);
  return collect(table.columns, min_score, [&](int i) {
    for (int r = 0; r < table.rows; ++r) column[r] = table.row(r)[i];
    return best_of(std::span(column).subspan(4), centred(column));
  });
}

Candidates decode_yolov10(const Outputs& outputs, Size /*input*/, float min_score) {
  const Table table = only_table(outputs);
  return collect(table.rows, min_score, [&](int i) -> Candidate {
    const auto row = table.row(i);
    const float id = std::round(row[5]);
    if (!is_class_id(id)) return {.score = min_score};
    return {cornered(row), static_cast<int>(id), row[4]};
  });
}

Candidates decode_yolox(const Outputs& outputs, Size input, float min_score) {
  const Table table = only_table(outputs);
  Candidates candidates;
  int first = 0;
  for (const int stride : grids_of(table.rows, input)) {
    const Size grid{input.width / stride, input.height / stride};
    const Candidates found = collect(grid.area(), min_score, [&](int cell) {
      const auto row = table.row(first + cell);
      const auto [y, x] = std::div(cell, grid.width);
      const Box box = Box::around({row[0] + x, row[1] + y}, std::exp(row[2]), std::exp(row[3]));
      return with_objectness(row, box.scaled(stride, stride), min_score);
    });
    candidates.append_range(found);
    first += grid.area();
  }
  return candidates;
}

Candidates decode_rt_detr(const Outputs& outputs, Size input, float min_score) {
  const BoxesAndScores tables = two_tables(outputs, false);
  return collect(tables.boxes.rows, min_score, [&](int i) {
    Candidate candidate = best_of(tables.scores.row(i), in_pixels(centred(tables.boxes.row(i)), input));
    candidate.score = sigmoid(candidate.score);
    return candidate;
  });
}

Candidates decode_detr(const Outputs& outputs, Size input, float min_score) {
  const BoxesAndScores tables = two_tables(outputs, false);
  return collect(tables.boxes.rows, min_score, [&](int i) {
    const auto logits = tables.scores.row(i);
    // The last class is "nothing".
    Candidate candidate = best_of(logits.first(logits.size() - 1), in_pixels(centred(tables.boxes.row(i)), input));
    float total = 0;
    for (const float logit : logits) total += std::exp(logit - candidate.score);
    candidate.score = 1 / total;
    return candidate;
  });
}

int classes_of_yolov4(const Outputs& outputs, Size /*input*/) {
  return at_least_one(two_tables(outputs, true).scores.columns);
}
int classes_of_yolov5(const Outputs& outputs, Size /*input*/) { return at_least_one(only_table(outputs).columns - 5); }
int classes_of_yolov8(const Outputs& outputs, Size /*input*/) { return at_least_one(only_table(outputs).rows - 4); }
int classes_of_yolov10(const Outputs& outputs, Size /*input*/) {
  return only_table(outputs).columns == 6 ? 0 : kNotThisFamily;
}
int classes_of_yolox(const Outputs& outputs, Size input) {
  return grids_of(only_table(outputs).rows, input).empty() ? kNotThisFamily : classes_of_yolov5(outputs, input);
}
int classes_of_rt_detr(const Outputs& outputs, Size /*input*/) {
  return at_least_one(two_tables(outputs, false).scores.columns);
}
int classes_of_detr(const Outputs& outputs, Size /*input*/) {
  return at_least_one(two_tables(outputs, false).scores.columns - 1);
}

constexpr nets::Normalisation kUnit;
constexpr nets::Normalisation kRawBgr{.deviation = {1, 1, 1}, .bgr = true};

constexpr std::array kFamilies{
    Family{"yolov4", Fit::stretch, kUnit, 0.4F, true, classes_of_yolov4, decode_yolov4},
    Family{"yolov5", Fit::pad_around, kUnit, 0.25F, true, classes_of_yolov5, decode_yolov5},
    Family{"yolov8", Fit::pad_around, kUnit, 0.25F, true, classes_of_yolov8, decode_yolov8},
    Family{"yolov10", Fit::pad_around, kUnit, 0.25F, false, classes_of_yolov10, decode_yolov10},
    Family{"yolox", Fit::pad_right_and_below, kRawBgr, 0.3F, true, classes_of_yolox, decode_yolox},
    Family{"rt-detr", Fit::stretch, kUnit, 0.5F, false, classes_of_rt_detr, decode_rt_detr},
    Family{"detr", Fit::stretch, nets::kImageNet, 0.7F, false, classes_of_detr, decode_detr},
};

constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kRelatives{
    {{"yolov7", "yolov5"}, {"yolo11", "yolov8"}, {"yolo26", "yolov10"}, {"d-fine", "rt-detr"}}};

}  // namespace

std::vector<std::string> detector_families() {
  std::vector<std::string> names;
  for (const Family& family : kFamilies) {
    names.emplace_back(family.name);
    for (const auto& [relative, head] : kRelatives) {
      if (head == family.name) names.emplace_back(relative);
    }
  }
  return names;
}

const Family& family_named(std::string_view name) {
  for (const auto& [relative, head] : kRelatives) {
    if (name == relative) name = head;
  }
  const auto* found = std::ranges::find(kFamilies, name, &Family::name);
  require(found != kFamilies.end(), "no family of detectors is called {}: there are {}", name,
          join(detector_families(), ", "));
  return *found;
}

}  // namespace stillwatch::detect
