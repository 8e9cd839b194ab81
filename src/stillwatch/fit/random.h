#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace stillwatch::fit {

/// SplitMix64. Unlike the standard distributions, it gives the same numbers with every compiler.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  }
  /// From 0 up to 1.
  float uniform() { return static_cast<float>(next() >> 40) * 0x1p-24F; }

  template <class T>
  void shuffle(std::vector<T>& values) {
    for (size_t count = values.size(); count > 1; --count) std::swap(values[count - 1], values[next() % count]);
  }

 private:
  uint64_t state_;
};

}  // namespace stillwatch::fit
