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
      // The kernels sum where the method averages (over two frames and over a window), and they work in fixed point.
      product_scale_(1 / squared(2 * coefficient_scale * kUnitWeight * options.winsize)),
      window_(2 * radius_ + 1),
      ones_(window_.size(), 1) {}

const float* Refiner::starting_flow(int y) {
  if (iteration_.from_refiner != nullptr) return iteration_.from_refiner->next_row();
  if (iteration_.from_strips != nullptr) return iteration_.from_strips + 2 * level_->area(y);
  const Planes& coarser = iteration_.from_coarser;
  if (coarser.u == nullptr) return nullptr;

  const int size = 2 * strips_.size();
  float* flow = flow_row_.data();
  const auto stretched = [&](int coarse_y) {
    float* row = stretched_.data() + coarse_y % 2 * size;
    if (std::exchange(stretched_y_[coarse_y % 2], coarse_y) != coarse_y) {
      const size_t start = static_cast<size_t>(coarse_y) * coarser.width;
      kernels_.stretch(strips_, coarser.u + start, coarser.v + start, level_->from_coarser.sources(), row);
    }
    return row;
  };
  const Between source = resize_source(y, level_->height, coarser.height);
  const float* rows[] = {stretched(source.first), stretched(std::min(source.first + 1, coarser.height - 1))};
  const float shares[] = {flow_gain_ * (1 - source.fraction), flow_gain_ * source.fraction};
  kernels_.blend(rows, shares, 2, size, flow);
  return flow;
}

const float* Refiner::weights(int y) {
  const float row_weight = squared(edge_weight(y, level_->height));
  float* weights = row_weights_.data();
  if (counts_as_edge(y, level_->height) || (row_weight == 1 && counts_as_edge(0, strips_.width))) {
    const float* columns = column_weights_.data();
    if (row_weight == 1) return columns;
    kernels_.blend(&columns, &row_weight, 1, strips_.size(), weights);
  } else {
    // Only images with a side under 10 px come here.
    strips_.for_each([&](int index, int x) {
      weights[index] = counts_as_edge(x, strips_.width) ? column_weights_.data()[index] * row_weight : product_scale_;
    });
  }
  return weights;
}

EquationRow Refiner::equations(int y) {
  const float* flow = starting_flow(y);
  const size_t start = kCoefficientWords * level_->area(y);
  return {y,
          iteration_.before + start,
          flow == nullptr ? iteration_.after + start : nullptr,
          iteration_.lookup,
          flow,
          weights(y)};
}

void Refiner::write_planes(const float* flow) {
  const Planes& planes = iteration_.to_planes;
  const size_t start = static_cast<size_t>(rest_.begin) * planes.width;
  // The row's padding may run into rows that are still to be written, but not past them.
  if (strips_.size() <= (rest_.end - rest_.begin) * planes.width) {
    kernels_.split_flow(strips_, flow, planes.u + start, planes.v + start);
    return;
  }
  float* u = plain_row_.data();
  float* v = u + strips_.size();
  kernels_.split_flow(strips_, flow, u, v);
  std::copy_n(u, planes.width, planes.u + start);
  std::copy_n(v, planes.width, planes.v + start);
}

void Refiner::start(const Level& level, const Iteration& iteration, Band band) {
  level_ = &level;
  strips_ = level.strips;
  iteration_ = iteration;
  rest_ = band;
  entering_ = std::max(band.begin - radius_, 0);

  ring_.reserve(kProducts * level.area(std::min(2 * radius_ + 1, level.height)));
  sums_ = sums_with_margin_.reserve(kProducts * strips_.size_with(radius_)) + kProducts * strips_.lanes * radius_;
  flow_row_.reserve(level.area(2));
  plain_row_.reserve(level.area(2));
  stretched_.reserve(level.area(4));
  stretched_y_.fill(-1);
  row_weights_.reserve(strips_.size());
  float* weights = column_weights_.reserve(strips_.size());
  strips_.for_each([&](int index, int x) { weights[index] = product_scale_ * squared(edge_weight(x, strips_.width)); });
}

/// Brings the sums down the columns to the window around the next row.
void Refiner::slide_window() {
  const int height = level_->height;
  const int side = 2 * radius_ + 1;
  const int bottom = rest_.begin + radius_;
  const auto products = [&](int y) {
    return ring_.data() + kProducts * level_->area(std::clamp(y, 0, height - 1) % side);
  };
  if (rest_.begin % kFreshRows == 0) {
    for (; entering_ <= std::min(bottom, height - 1); ++entering_) {
      kernels_.multiply(strips_, equations(entering_), nullptr, products(entering_), nullptr);
    }
    for (int k = 0; k < side; ++k) window_[k] = products(bottom - k);
    kernels_.blend(window_.data(), ones_.data(), side, kProducts * strips_.size(), sums_);
  } else if (bottom < height) {
    kernels_.multiply(strips_, equations(entering_++), products(bottom - side), products(bottom), sums_);
  } else {
    const float* rows[] = {products(bottom), products(bottom - side), sums_};
    const float signs[] = {1, -1, 1};
    kernels_.blend(rows, signs, 3, kProducts * strips_.size(), sums_);
  }
}

const float* Refiner::next_row() {
  slide_window();
  float* flow =
      iteration_.to_strips != nullptr ? iteration_.to_strips + 2 * level_->area(rest_.begin) : flow_row_.data();
  kernels_.solve(strips_, sums_, radius_, kRegulariser, flow);
  if (iteration_.to_planes.u != nullptr) write_planes(flow);
  ++rest_.begin;
  return flow;
}

void Refiner::finish() {
  while (rest_.begin < rest_.end) next_row();
}

}  // namespace stillwatch::flow
