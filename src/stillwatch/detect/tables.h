#pragma once

#include <span>
#include <string>
#include <vector>

#include "stillwatch/core/geometry.h"
#include "stillwatch/nets/tensor.h"

namespace stillwatch::detect {

/// A network's outputs for one picture.
using Outputs = std::vector<nets::Tensor>;

/// A view of an output of shape 1, rows, columns, or 1, rows, 1, columns. It is empty where there is no such output.
struct Table {
  const float* values = nullptr;
  int rows = 0;
  int columns = 0;

  std::span<const float> row(int i) const { return std::span(values + static_cast<size_t>(i) * columns, columns); }
};

/// Outputs that are no table, such as the raw heads that some exports keep, are passed over.
Table only_table(const Outputs& outputs);

struct BoxesAndScores {
  Table boxes;
  Table scores;
};

/// With four classes both have four columns; then `boxes_first` decides.
BoxesAndScores two_tables(const Outputs& outputs, bool boxes_first);

/// The strides of the feature pyramid whose grids total `cells` cells; empty if there is none.
std::vector<int> grids_of(int cells, Size input);

bool is_class_id(float value);

/// For messages.
std::string shapes_of(const Outputs& outputs);

}  // namespace stillwatch::detect
