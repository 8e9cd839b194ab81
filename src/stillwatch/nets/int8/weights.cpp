#include "stillwatch/nets/int8/weights.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stillwatch/nets/graph/layers.h"
#include "stillwatch/nets/int8/kernels.h"

namespace stillwatch::nets::int8 {
namespace {

/// Levels reach 255, so weights of one sign may add up to this within a 16-bit sum.
constexpr int kSumLimit = 128;
constexpr float kSevenBits = 63;
constexpr float kEightBits = 127;

float largest_of(std::span<const float> row) {
  float largest = 0;
  for (const float weight : row) largest = std::max(largest, std::abs(weight));
  return largest;
}

/// The largest total of the weights of one sign that meet in a 16-bit sum: in each four of a block, either the first
/// two or the last two.
template <class T>
float heaviest_sum(std::span<const T> row) {
  float heaviest = 0;
  for (size_t first = 0; first < row.size(); first += kBlockDepth) {
    float totals[2] = {};
    float magnitudes[2] = {};
    for (size_t i = first; i < std::min<size_t>(first + kBlockDepth, row.size()); ++i) {
      totals[i / 2 % 2] += row[i];
      magnitudes[i / 2 % 2] += std::abs(row[i]);
    }
    for (int half = 0; half < 2; ++half) heaviest = std::max(heaviest, (magnitudes[half] + std::abs(totals[half])) / 2);
  }
  return heaviest;
}

/// Keeps a dead output's scale from vanishing, and its bias within 32 bits at that scale.
float least_scale(float bias) { return std::max(std::abs(bias) * 1e-6F, 1e-12F); }

/// Rounds to the nearest, then moves the weights that were closest to a tie to their other neighbour until the errors
/// cancel (Guo et al., SQuant, 2022). Most inputs are positive, so errors that do not cancel would shift every result.
void round_row(std::span<const float> row, float scale, float limit, std::span<int8_t> levels) {
  const float inverse = 1 / scale;
  const auto error = [&](size_t i) { return levels[i] - row[i] * inverse; };
  float total = 0;
  for (size_t i = 0; i < row.size(); ++i) {
    levels[i] = static_cast<int8_t>(row[i] * inverse + std::copysign(0.5F, row[i]));
    total += error(i);
  }
  const int excess = total > 0 ? 1 : -1;
  constexpr float kNearTie = 0.3F;
  std::vector<std::pair<float, size_t>> movable;
  for (size_t i = 0; i < row.size(); ++i) {
    if (error(i) * excess > kNearTie && std::abs(levels[i] - excess) <= limit)
      movable.emplace_back(error(i) * excess, i);
  }
  const auto moves = std::min<ptrdiff_t>(std::lround(std::abs(total)), std::ssize(movable));
  std::ranges::partial_sort(movable, movable.begin() + moves, std::greater());
  for (const auto& [unused, i] : std::span(movable).first(moves)) levels[i] = static_cast<int8_t>(levels[i] - excess);
}

/// `means` is in the order of the weights' rows, or empty. `fit` rounds one row, and returns its scale.
template <class Fit>
QuantisedFilters quantise(const Tensor& weights, std::vector<float> bias, std::span<const float> means,
                          const Fit& fit) {
  const auto outputs = static_cast<int>(weights.shape[0]);
  const size_t depth = weights.values.size() / outputs;
  QuantisedFilters result{
      outputs, static_cast<int>(depth), std::vector<int8_t>(weights.values.size()), {}, std::move(bias)};
  for (int n = 0; n < outputs; ++n) {
    const auto row = weights.row(n);
    const auto levels = std::span(result.weights).subspan(n * depth, depth);
    const float scale = fit(row, least_scale(result.bias[n]), levels);
    result.scales.push_back(scale);
    for (size_t i = 0; i < means.size(); ++i) result.bias[n] += (row[i] - levels[i] * scale) * means[i];
  }
  return result;
}

/// The mean input of each weight of a row: channel by channel, and tap by tap within a channel.
std::vector<float> means_by_weight(const Filters& filters, std::span<const float> input_means) {
  std::vector<float> means;
  if (std::ssize(input_means) != filters.inputs()) return means;
  for (const float mean : input_means) means.insert(means.end(), filters.depth() / filters.inputs(), mean);
  return means;
}

}  // namespace

int padded(int length, int multiple) { return (length + multiple - 1) / multiple * multiple; }

std::vector<float> QuantisedFilters::sums() const {
  std::vector<float> all(outputs);
  for (int n = 0; n < outputs; ++n) all[n] = static_cast<float>(std::accumulate(row(n).begin(), row(n).end(), 0));
  return all;
}

QuantisedFilters quantise_for_any_runtime(const Filters& filters, std::span<const float> input_means) {
  const auto fit = [](std::span<const float> row, float least, std::span<int8_t> levels) {
    const float scale = std::max(largest_of(row) / kSevenBits, least);
    round_row(row, scale, kSevenBits, levels);
    return scale;
  };
  return quantise(filters.weights, filters.bias, means_by_weight(filters, input_means), fit);
}

QuantisedFilters quantise_for_kernels(const Filters& filters, std::span<const float> input_means) {
  Tensor weights{filters.weights.shape};
  weights.values.reserve(filters.weights.values.size());
  for (int n = 0; n < filters.outputs(); ++n) {
    weights.values.append_range(transposed(filters.weights.row(n), filters.inputs()));
  }
  const auto fit = [](std::span<const float> row, float least, std::span<int8_t> levels) {
    float scale = std::max({heaviest_sum(row) / kSumLimit, largest_of(row) / kEightBits, least});
    round_row(row, scale, kEightBits, levels);
    while (heaviest_sum<int8_t>(levels) > kSumLimit) {  // Rounding can carry a sum past the limit.
      scale *= 1.02F;
      round_row(row, scale, kEightBits, levels);
    }
    return scale;
  };
  return quantise(weights, filters.bias, transposed<float>(means_by_weight(filters, input_means), filters.inputs()),
                  fit);
}

std::vector<int8_t> packed(const QuantisedFilters& filters) {
  const size_t depth = padded(filters.depth, kBlockDepth);
  std::vector<int8_t> panels(padded(filters.outputs, kBlockOutputs) * depth);
  for (int n = 0; n < filters.outputs; ++n) {
    int8_t* first = &panels[(n - n % kPanelOutputs) * depth + 4UL * (n % kPanelOutputs)];
    const auto row = filters.row(n);
    for (size_t k = 0; k < row.size(); ++k) first[(k - k % 4) * kPanelOutputs + k % 4] = row[k];
  }
  return panels;
}

}  // namespace stillwatch::nets::int8
