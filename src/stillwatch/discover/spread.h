#pragma once

#include <algorithm>
#include <vector>

namespace stillwatch::discover {

/// At most `count` of the items, at even steps from first to last.
template <class T>
std::vector<T> spread_over(const std::vector<T>& items, size_t count) {
  count = std::min(count, items.size());
  std::vector<T> chosen;
  chosen.reserve(count);
  for (size_t i = 0; i < count; ++i) chosen.push_back(items[i * items.size() / count]);
  return chosen;
}

}  // namespace stillwatch::discover
