#include "stillwatch/measure/energy_counter.h"

#include <algorithm>

namespace stillwatch::measure {
namespace {

constexpr double kLongestBridgeSeconds = 0.25;
/// A counter that seems to wrap by more power than this has been reset.
constexpr double kImpossibleWatts = 10'000;

}  // namespace

std::optional<double> EnergyCounter::joules_until(double reading, double seconds) const {
  if (unit_ == Rail::Unit::watts) return (*last_ + reading) / 2 * seconds;
  if (reading >= *last_) return reading - *last_;
  const double wrapped = wraps_at_ - *last_ + reading;
  const bool plausible = wraps_at_ >= *last_ && wrapped < kImpossibleWatts * std::max(seconds, kLongestBridgeSeconds);
  return plausible ? std::optional(wrapped) : std::nullopt;
}

void EnergyCounter::add(double time, std::optional<double> reading, bool needed) {
  const double seconds = time - last_time_;
  if (!reading && !needed && seconds < kLongestBridgeSeconds) return;
  const std::optional<double> joules = reading && last_ ? joules_until(*reading, seconds) : std::nullopt;
  count_.joules += joules.value_or(0);
  count_.gaps += joules ? 0 : 1;
  last_ = reading;
  last_time_ = time;
}

}  // namespace stillwatch::measure
