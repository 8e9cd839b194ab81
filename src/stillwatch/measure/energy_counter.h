#pragma once

#include <optional>

#include "stillwatch/measure/sensors/sensors.h"

namespace stillwatch::measure {

/// Turns one rail's readings, of power or of a counter that wraps, into the energy since the first.
class EnergyCounter {
 public:
  struct Count {
    double joules = 0;
    /// How often energy has gone uncounted. Two counts can be compared only if this is the same in both.
    int gaps = 0;
  };

  EnergyCounter(Rail::Unit unit, double wraps_at) : unit_(unit), wraps_at_(wraps_at) {}

  /// A missing reading is no gap if the next comes soon, unless the count is `needed` now.
  void add(double time, std::optional<double> reading, bool needed);
  Count count() const { return count_; }

 private:
  std::optional<double> joules_until(double reading, double seconds) const;

  Rail::Unit unit_;
  double wraps_at_;
  Count count_;
  std::optional<double> last_;
  double last_time_ = 0;
};

}  // namespace stillwatch::measure
