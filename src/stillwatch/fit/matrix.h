#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "stillwatch/core/tensor_file.h"

namespace stillwatch::fit {

/// Rows of floats, one example to a row. Each row is padded with zeros to whole vectors, so products need no tail
/// loops.
class Matrix {
 public:
  static constexpr int kPadding = 16;

  Matrix() = default;
  /// All zeros.
  Matrix(int rows, int columns) { reset(rows, columns); }

  /// Makes it all zeros of a new size, recycling its memory.
  void reset(int rows, int columns);
  /// The first row of an empty matrix sets its width.
  void append(std::span<const float> values);

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  std::ptrdiff_t stride() const { return (columns_ + kPadding - 1) / kPadding * kPadding; }

  std::span<float> operator[](int row) { return {values_.data() + row * stride(), static_cast<size_t>(columns_)}; }
  std::span<const float> operator[](int row) const {
    return {values_.data() + row * stride(), static_cast<size_t>(columns_)};
  }
  /// Every value, with the padding, which must stay zero.
  std::span<float> padded() { return values_; }
  std::span<const float> padded() const { return values_; }

  Matrix transposed() const;
  bool operator==(const Matrix&) const = default;

 private:
  int rows_ = 0;
  int columns_ = 0;
  std::vector<float> values_;
};

/// sum += a × b
void add_product(const Matrix& a, const Matrix& b, Matrix& sum);
/// sum += aᵀ × b
void add_transposed_product(const Matrix& a, const Matrix& b, Matrix& sum);

void save_matrix(TensorFileWriter& file, const std::string& name, const Matrix& matrix);
/// Refuses one that is empty, or not all finite.
Matrix load_matrix(const TensorFile& file, const std::string& name);

}  // namespace stillwatch::fit
