#pragma once

#include <algorithm>
#include <vector>

namespace stillwatch {

/// The value that `share` of the others lie below. `values` must not be empty.
inline float quantile(std::vector<float> values, float share) {
  const auto place = values.begin() + std::min(std::ssize(values) - 1, static_cast<ptrdiff_t>(share * values.size()));
  std::ranges::nth_element(values, place);
  return *place;
}

inline float median(std::vector<float> values) { return quantile(std::move(values), 0.5F); }

}  // namespace stillwatch
