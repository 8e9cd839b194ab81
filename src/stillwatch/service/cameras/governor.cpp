#include "stillwatch/service/cameras/governor.h"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace stillwatch::service {
namespace {

/// Slowing starts this far below a limit, since temperature lags behind load. Twice as far below, it speeds up again.
constexpr double kMarginCelsius = 1;
constexpr double kMarginOfWatts = 0.03;

/// How far the reading is below the limit, in units of `margin`.
double headroom(std::optional<double> limit, std::optional<double> reading, double margin) {
  if (!limit) return 1000;
  return reading ? (*limit - *reading) / margin : 1.5;
}

}  // namespace

void Governor::update(const Limits& limits, std::optional<double> celsius, std::optional<double> watts,
                      const std::string& thermometer) {
  const double to_heat = headroom(limits.max_temperature, celsius, kMarginCelsius);
  const double to_power = headroom(limits.max_watts, watts, kMarginOfWatts * limits.max_watts.value_or(0));
  const double room = std::min(to_heat, to_power);
  const std::lock_guard lock(mutex_);
  if (room < 1) {
    const bool hot = to_heat < to_power;
    if (pace_.cause.empty())
      spdlog::warn("slowing down at {:.1f} {}", hot ? *celsius : *watts,
                   hot ? "°C, by the thermometer " + thermometer : "W");
    pace_ = {std::max(pace_.share * (room < 0 ? 0.7 : 0.9), kSlowest), hot ? "temperature" : "power"};
  } else if (room > 2 && pace_.share < 1) {
    pace_.share += room > 10 ? 0.2 : 0.02;
    if (pace_.share < 1) return;
    pace_ = {};
    spdlog::info("back at full speed");
  }
}

Pace Governor::pace() const {
  const std::lock_guard lock(mutex_);
  return pace_;
}

}  // namespace stillwatch::service
