#include "stillwatch/flow/method.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace stillwatch::flow {
namespace {

constexpr int kSmallestSide = 32;
constexpr std::array kEdgeWeights{0.14F, 0.14F, 0.4472F, 0.4472F, 0.4472F};
constexpr int kEdge = kEdgeWeights.size();

/// Rounds half to even: a 405 px side halves to 202.
int rounded(double value) { return static_cast<int>(std::lrint(value)); }

std::vector<double> gaussian(int radius, double sigma) {
  std::vector<double> taps;
  taps.reserve(2 * radius + 1);
  for (int x = -radius; x <= radius; ++x) taps.push_back(std::exp(-x * x / (2 * sigma * sigma)));
  const double sum = std::accumulate(taps.begin(), taps.end(), 0.0);
  for (double& tap : taps) tap /= sum;
  return taps;
}

}  // namespace

std::vector<LevelShape> pyramid_shape(int width, int height, const Options& options) {
  std::vector<LevelShape> levels{{width, height, {0.25F, 0.5F, 0.25F}}};
  double scale = 1;
  for (int level = 0; level < options.levels; ++level) {
    scale *= options.pyr_scale;
    if (std::min(width, height) * scale < kSmallestSide) break;
    const double sigma = (1 / scale - 1) / 2;
    const std::vector<double> blur = gaussian(std::max(rounded(sigma * 5) / 2, 1), sigma);
    levels.push_back({rounded(width * scale), rounded(height * scale), {blur.begin(), blur.end()}});
  }
  return levels;
}

FitFilters fit_filters(const Options& options) {
  const int radius = options.poly_n;
  const std::vector<double> weights = gaussian(radius, options.poly_sigma > 0 ? options.poly_sigma : 0.3 * radius);
  double second_moment = 0;
  double fourth_moment = 0;
  for (int x = -radius; x <= radius; ++x) {
    const double square = x * x;
    second_moment += weights[x + radius] * square;
    fourth_moment += weights[x + radius] * square * square;
  }
  // 1, x and x² - second_moment are orthogonal under the weights, so each coefficient is a plain projection.
  FitFilters filters;
  for (int x = 0; x <= radius; ++x) {
    const double weight = weights[x + radius];
    filters.smooth.push_back(weight);
    filters.slope.push_back(weight * x / second_moment);
    filters.curvature.push_back(weight * (x * x - second_moment) / (fourth_moment - second_moment * second_moment));
  }
  return filters;
}

float edge_weight(int position, int size) {
  const auto at = [](int distance) { return distance < kEdge ? kEdgeWeights[distance] : 1; };
  return at(position) * at(size - 1 - position);
}

bool counts_as_edge(int position, int size) {
  const bool near_start = position < kEdge;
  const bool near_end = position >= size - kEdge;
  return size < 2 * kEdge ? near_start && near_end : near_start || near_end;
}

}  // namespace stillwatch::flow
