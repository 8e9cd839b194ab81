#pragma once

#include <mutex>
#include <thread>

#include "stillwatch/measure/meter.h"
#include "stillwatch/service/cameras/networks.h"
#include "stillwatch/service/config/config.h"
#include "stillwatch/service/status.h"

namespace stillwatch::service {

/// Reads the machine's temperature and power once a second, and sets the pace and the detector's budget by them.
class PowerMonitor {
 public:
  PowerMonitor(const SensorConfig& sensors, const Limits& limits, Networks& networks);

  /// Throws a UsageError for a limit that has no sensor to measure it.
  void check(const Limits& limits) const;
  void set_limits(const Limits& limits);
  const Governor& governor() const { return governor_; }
  Readings readings() const;

 private:
  void run(const std::stop_token& stop);
  void update_budget();
  void read_hottest();

  Networks& networks_;
  measure::Meter meter_;
  /// Read directly, since the meter keeps only peaks, over ever longer stretches.
  std::vector<measure::Thermometer> thermometers_;
  Governor governor_;
  mutable std::mutex mutex_;
  Limits limits_;
  Readings readings_;
  std::jthread thread_;
};

}  // namespace stillwatch::service
