#pragma once

#include <cmath>

namespace stillwatch {

/// The index of the interval of 1/rate seconds that holds `time`. Timestamps are rounded, to milliseconds in some
/// containers, so a time just short of an interval counts as in it.
inline double sampling_slot(double time, double rate) { return std::floor((time + 5e-4) * rate); }

/// Picks the first frame at or after each multiple of 1/rate seconds.
class Sampler {
 public:
  /// Multiples before `start` do not count.
  explicit Sampler(double rate, double start = 0) : rate_(rate), last_slot_(std::ceil(start * rate - 1e-9) - 1) {}

  /// Give it the times of frames in order.
  bool takes(double time) {
    const double slot = sampling_slot(time, rate_);
    if (slot <= last_slot_) return false;
    last_slot_ = slot;
    return true;
  }

 private:
  double rate_;
  double last_slot_;
};

}  // namespace stillwatch
