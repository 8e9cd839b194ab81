#include "stillwatch/measure/energy_counter.h"

#include <algorithm>

namespace stillwatch::measure {
namespace {

constexpr double kLongestBridgeSeconds = 0.25;
/// A counter that seems to wrap by more power than this has been reset.
constexpr double kImpossibleWatts = 10'000;

}  // namespace

void EnergyCounter::add(double time, std::optional<double> reading, bool needed) {
  const double seconds = time - last_time_;
  if (!reading && !needed && seconds < kLongestBridgeSeconds) return;
  if (!reading || !last_) {
    ++count_.gaps;
  } else if (unit_ == Rail::Unit::watts) {
    count_.joules += (*last_ + *reading) / 2 * seconds;
  } else if (*reading >= *last_) {
    count_.joules += *reading - *last_;
  } else if (const double wrapped = wraps_at_ - *last_ + *reading;
             wraps_at_ >= *last_ && wrapped < kImpossibleWatts * std::max(seconds, kLongestBridgeSeconds)) {
    count_.joules += wrapped;
  } else {
    ++count_.gaps;
  }
  last_ = reading;
  last_time_ = time;
}

}  // namespace stillwatch::measure
