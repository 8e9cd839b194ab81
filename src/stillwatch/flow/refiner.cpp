#include "stillwatch/flow/refiner.h"

#include <algorithm>
#include <utility>

namespace stillwatch::flow {
namespace {

float squared(float value) { return value * value; }

}  // namespace

Refiner::Refiner(const Kernels& kernels, const Options& options, float coefficient_scale)
    : kernels_(kernels),
      radius_(options.winsize / 2),
      flow_gain_(1 / options.pyr_scale),
      // The kernels add where the method takes means, of two frames and of a window, and they work in fixed point.
      product_scale_(1 / squared(2 * coefficient_scale * kUnitWeight * options.winsize)),
      window_(2 * radius_ + 1),
      ones_(window_.size(), 1) {}

const float* Refiner::starting_flow(const Level& level, const Planes& coarser, int y) {
  const int size = 2 * level.strips.size();
  float* flow = flow_row_.data();
  if (coarser.u == nullptr) return nullptr;
  const auto stretched = [&](int coarse_y) {
    float* row = stretched_.data() + coarse_y % 2 * size;
    if (std::exchange(stretched_y_[coarse_y % 2], coarse_y) != coarse_y) {
      const size_t start = static_cast<size_t>(coarse_y) * coarser.width;
      kernels_.stretch(level.strips, coarser.u + start, coarser.v + start, level.from_coarser.sources(), row);
    }
    return row;
  };
  const Between source = resize_source(y, level.height, coarser.height);
  const float* rows[] = {stretched(source.first), stretched(std::min(source.first + 1, coarser.height - 1))};
  const float shares[] = {flow_gain_ * (1 - source.fraction), flow_gain_ * source.fraction};
  kernels_.blend(rows, shares, 2, size, flow);
  return flow;
}

const float* Refiner::weights(const Level& level, int y) {
  const Strips& strips = level.strips;
  const float row_weight = squared(edge_weight(y, level.height));
  float* weights = row_weights_.data();
  if (counts_as_edge(y, level.height) || (row_weight == 1 && counts_as_edge(0, strips.width))) {
    const float* columns = column_weights_.data();
    if (row_weight == 1) return columns;
    kernels_.blend(&columns, &row_weight, 1, strips.size(), weights);
  } else {
    // Only images with a side under 10 px come here.
    strips.for_each([&](int index, int x) {
      weights[index] = counts_as_edge(x, strips.width) ? column_weights_.data()[index] * row_weight : product_scale_;
    });
  }
  return weights;
}

EquationRow Refiner::equations(const Level& level, const Iteration& iteration, int y) {
  const float* flow = iteration.from_strips != nullptr ? iteration.from_strips + 2 * level.area(y)
                                                       : starting_flow(level, iteration.from_coarser, y);
  const int32_t* after = flow == nullptr ? iteration.after + kCoefficientWords * level.area(y) : nullptr;
  return {y, iteration.before + kCoefficientWords * level.area(y), after, iteration.lookup, flow, weights(level, y)};
}

void Refiner::write_planes(const Level& level, const float* flow, int y, const Planes& planes, Band band) {
  const size_t start = static_cast<size_t>(y) * planes.width;
  // The row's padding may run into rows that are still to be written, but not past them.
  if (level.strips.size() <= (band.end - y) * planes.width) {
    kernels_.split_flow(level.strips, flow, planes.u + start, planes.v + start);
    return;
  }
  float* u = plain_row_.data();
  float* v = u + level.strips.size();
  kernels_.split_flow(level.strips, flow, u, v);
  std::copy_n(u, planes.width, planes.u + start);
  std::copy_n(v, planes.width, planes.v + start);
}

void Refiner::run(const Level& level, const Iteration& iteration, Band band) {
  const Strips& strips = level.strips;
  const int side = 2 * radius_ + 1;
  const int row_size = kProducts * strips.size();
  float* ring = ring_.reserve(kProducts * level.area(std::min(side, level.height)));
  float* sums = sums_.reserve(kProducts * strips.size_with(radius_)) + kProducts * strips.lanes * radius_;
  flow_row_.reserve(level.area(2));
  plain_row_.reserve(level.area(2));
  stretched_.reserve(level.area(4));
  stretched_y_.fill(-1);
  row_weights_.reserve(strips.size());
  float* column_weights = column_weights_.reserve(strips.size());
  strips.for_each(
      [&](int index, int x) { column_weights[index] = product_scale_ * squared(edge_weight(x, strips.width)); });

  const auto products = [&](int y) { return ring + kProducts * level.area(std::clamp(y, 0, level.height - 1) % side); };
  int next = std::max(band.begin - radius_, 0);
  for (int y = band.begin; y < band.end; ++y) {
    const int entering = y + radius_;
    if (y % kFreshRows == 0) {
      for (; next <= std::min(entering, level.height - 1); ++next) {
        kernels_.multiply(strips, equations(level, iteration, next), nullptr, products(next), nullptr);
      }
      for (int k = 0; k < side; ++k) window_[k] = products(entering - k);
      kernels_.blend(window_.data(), ones_.data(), side, row_size, sums);
    } else if (entering < level.height) {
      kernels_.multiply(strips, equations(level, iteration, next++), products(entering - side), products(entering),
                        sums);
    } else {
      const float* rows[] = {products(entering), products(entering - side), sums};
      const float signs[] = {1, -1, 1};
      kernels_.blend(rows, signs, 3, row_size, sums);
    }
    float* flow = iteration.to_strips != nullptr ? iteration.to_strips + 2 * level.area(y) : flow_row_.data();
    kernels_.solve(strips, sums, radius_, kRegulariser, flow);
    if (iteration.to_strips == nullptr) write_planes(level, flow, y, iteration.to_planes, band);
  }
}

}  // namespace stillwatch::flow
