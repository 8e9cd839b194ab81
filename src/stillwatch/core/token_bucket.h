#pragma once

#include <algorithm>
#include <optional>
#include <utility>

namespace stillwatch {

/// A token bucket: limits work to a mean rate, and allows bursts. The caller supplies the time, so it may be video
/// time.
class TokenBucket {
 public:
  /// Give it more tokens than the capacity to start full.
  explicit TokenBucket(double tokens = 0) : tokens_(tokens) {}

  /// Adds `rate` tokens for each second since the last call, up to `capacity`. Returns those seconds.
  double refill(double time, double rate, double capacity) {
    const double seconds = time - std::exchange(refilled_at_, time).value_or(time);
    tokens_ = std::min(tokens_ + rate * seconds, capacity);
    return seconds;
  }
  /// It may go into debt, for work whose cost is known only afterwards.
  void spend(double tokens) { tokens_ -= tokens; }
  void clear() { tokens_ = 0; }
  double tokens() const { return tokens_; }

 private:
  double tokens_;
  std::optional<double> refilled_at_;
};

}  // namespace stillwatch
