#include "stillwatch/fit/matrix.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "stillwatch/core/error.h"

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

void save_matrix(TensorFileWriter& file, const std::string& name, const Matrix& matrix) {
  std::vector<float> values;
  for (int row = 0; row < matrix.rows(); ++row) values.append_range(matrix[row]);
  file.add(name, {matrix.rows(), matrix.columns()}, values.data());
}

Matrix load_matrix(const TensorFile& file, const std::string& name) {
  const Shape& shape = file.shape(name);
  const std::vector<float> values = file.values(name);
  if (shape.size() != 2 || values.empty() || !std::ranges::all_of(values, [](float v) { return std::isfinite(v); })) {
    throw Error("{} is damaged: {} is no table of numbers", file.path().string(), name);
  }
  Matrix matrix;
  for (int64_t row = 0; row < shape[0]; ++row) matrix.append(std::span(values).subspan(row * shape[1], shape[1]));
  return matrix;
}

}  // namespace stillwatch::fit
