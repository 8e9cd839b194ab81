#include "stillwatch/fit/matrix.h"

#include <algorithm>
#include <stdexcept>

namespace stillwatch::fit {

void Matrix::reset(int rows, int columns) {
  rows_ = rows;
  columns_ = columns;
  values_.assign(rows * stride(), 0.0F);
}

void Matrix::append(std::span<const float> values) {
  if (rows_ == 0) columns_ = static_cast<int>(values.size());
  if (std::ssize(values) != columns_) throw std::invalid_argument("a row of another width than its matrix");
  values_.resize(++rows_ * stride());
  std::ranges::copy(values, (*this)[rows_ - 1].begin());
}

Matrix Matrix::transposed() const {
  Matrix result(columns_, rows_);
  for (int row = 0; row < rows_; ++row) {
    for (int column = 0; column < columns_; ++column) result[column][row] = (*this)[row][column];
  }
  return result;
}

}  // namespace stillwatch::fit
