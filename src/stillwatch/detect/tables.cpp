#include "stillwatch/detect/tables.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "stillwatch/core/text.h"

namespace stillwatch::detect {
namespace {

std::vector<Table> tables_of(const Outputs& outputs) {
  std::vector<Table> tables;
  for (const nets::Tensor& output : outputs) {
    const Shape& shape = output.shape;
    if ((shape.size() == 3 || (shape.size() == 4 && shape[2] == 1)) && shape[0] == 1) {
      tables.push_back({output.values.data(), static_cast<int>(shape[1]), static_cast<int>(shape.back())});
    }
  }
  return tables;
}

}  // namespace

Table only_table(const Outputs& outputs) {
  const std::vector<Table> tables = tables_of(outputs);
  return tables.size() == 1 ? tables[0] : Table{};
}

BoxesAndScores two_tables(const Outputs& outputs, bool boxes_first) {
  const std::vector<Table> tables = tables_of(outputs);
  if (tables.size() < 2 || tables[0].rows != tables[1].rows) return {};
  if (tables[0].columns == 4 && (boxes_first || tables[1].columns != 4)) return {tables[0], tables[1]};
  return tables[1].columns == 4 ? BoxesAndScores{tables[1], tables[0]} : BoxesAndScores{};
}

std::vector<int> grids_of(int cells, Size input) {
  for (const std::vector<int>& strides : {std::vector{8, 16, 32}, {8, 16, 32, 64}, {4, 8, 16, 32}, {16, 32}}) {
    const auto add = [&](int sum, int stride) { return sum + (input.width / stride) * (input.height / stride); };
    if (std::ranges::fold_left(strides, 0, add) == cells) return strides;
  }
  return {};
}

bool is_class_id(float value) { return value >= 0 && value < 1e6F && value == std::floor(value); }

std::string shapes_of(const Outputs& outputs) {
  return join(outputs | std::views::transform(&nets::Tensor::shape), ", ");
}

}  // namespace stillwatch::detect
