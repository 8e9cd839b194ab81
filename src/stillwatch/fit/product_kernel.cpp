// Matrix products for the instruction set that the program finds itself on. Eigen's are fixed at compile time, to SSE2
// in a portable build. Nothing is packed: the trainer multiplies a few dozen rows at a time, which stay in cache.

#include <stdexcept>

#include "stillwatch/fit/matrix.h"

// Vectors of unknown length cannot be kept in arrays. Those processors run NEON or scalar code.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stillwatch/fit/product_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stillwatch::fit::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)
namespace {
namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, Matrix::kPadding>;

/// The left factor, whose element (i, k) is at values[i × row_step + k × inner_step].
struct Left {
  const float* values;
  std::ptrdiff_t row_step;
  std::ptrdiff_t inner_step;
};

/// Keeps Rows × Vectors sums in registers. `right` and `sum` have the same stride.
template <int Rows, int Vectors>
void add_tile(Left left, const float* right, float* sum, std::ptrdiff_t stride, int inner) {
  const Floats d;
  const size_t lanes = hn::Lanes(d);
  hn::Vec<Floats> sums[Rows * Vectors];
#pragma GCC unroll 12
  for (int i = 0; i < Rows * Vectors; ++i) sums[i] = hn::LoadU(d, sum + i / Vectors * stride + i % Vectors * lanes);
  for (int k = 0; k < inner; ++k, left.values += left.inner_step, right += stride) {
#pragma GCC unroll 12
    for (int i = 0; i < Rows * Vectors; ++i) {
      sums[i] = hn::MulAdd(hn::Set(d, left.values[i / Vectors * left.row_step]),
                           hn::LoadU(d, right + i % Vectors * lanes), sums[i]);
    }
  }
#pragma GCC unroll 12
  for (int i = 0; i < Rows * Vectors; ++i) hn::StoreU(sums[i], d, sum + i / Vectors * stride + i % Vectors * lanes);
}

template <int Rows>
void add_rows(Left left, const Matrix& right, float* sum) {
  const int lanes = static_cast<int>(hn::Lanes(Floats()));
  for (int column = 0; column < right.columns(); column += 3 * lanes) {
    const int remaining = right.columns() - column;
    const auto add = remaining > 2 * lanes ? add_tile<Rows, 3>
                     : remaining > lanes   ? add_tile<Rows, 2>
                                           : add_tile<Rows, 1>;
    add(left, right.padded().data() + column, sum + column, right.stride(), right.rows());
  }
}

void add_strided_product(const float* left, std::ptrdiff_t row_step, std::ptrdiff_t inner_step, const Matrix& right,
                         Matrix& sum) {
  int row = 0;
  for (; row + 4 <= sum.rows(); row += 4) {
    add_rows<4>({left + row * row_step, row_step, inner_step}, right, sum[row].data());
  }
  for (; row < sum.rows(); ++row) add_rows<1>({left + row * row_step, row_step, inner_step}, right, sum[row].data());
}

}  // namespace
}  // namespace stillwatch::fit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stillwatch::fit {
namespace {

HWY_EXPORT(add_strided_product);

void check_sizes(int rows, int inner, const Matrix& right, const Matrix& sum) {
  if (inner != right.rows() || rows != sum.rows() || right.columns() != sum.columns()) {
    throw std::invalid_argument("a product of matrices whose sizes do not match");
  }
}

}  // namespace

void add_product(const Matrix& a, const Matrix& b, Matrix& sum) {
  check_sizes(a.rows(), a.columns(), b, sum);
  HWY_DYNAMIC_DISPATCH(add_strided_product)(a.padded().data(), a.stride(), 1, b, sum);
}

void add_transposed_product(const Matrix& a, const Matrix& b, Matrix& sum) {
  check_sizes(a.columns(), a.rows(), b, sum);
  HWY_DYNAMIC_DISPATCH(add_strided_product)(a.padded().data(), 1, a.stride(), b, sum);
}

}  // namespace stillwatch::fit
#endif
