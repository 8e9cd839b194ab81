#include "stillwatch/service/cameras/power_monitor.h"

#include "stillwatch/core/error.h"
#include "stillwatch/core/text.h"

namespace stillwatch::service {

PowerMonitor::PowerMonitor(const SensorConfig& sensors, const Limits& limits, Networks& networks)
    : networks_(networks), meter_({.sysfs = sensors.sysfs, .smart_power = sensors.smart_power, .rate = 4}) {
  readings_.covers = meter_.covers();
  measure::Sensors found;
  measure::find_sysfs_sensors(sensors.sysfs, found);
  measure::find_nvml_sensors(measure::MeterOptions().nvml_library, found);
  thermometers_ = std::move(found.thermometers);
  read_hottest();
  set_limits(limits);
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void PowerMonitor::check(const Limits& limits) const {
  require(!limits.max_temperature || !thermometers_.empty(),
          "max_temperature is set, but no thermometer of a processor can be read");
  require(!limits.max_watts || meter_.measures_energy(), "max_watts is set, but there is no power sensor to read. {}",
          join(meter_.notes(), " "));
}

void PowerMonitor::set_limits(const Limits& limits) {
  check(limits);
  const std::lock_guard lock(mutex_);
  limits_ = limits;
  update_budget();
}

Readings PowerMonitor::readings() const {
  const std::lock_guard lock(mutex_);
  return readings_;
}

void PowerMonitor::run(const std::stop_token& stop) {
  std::condition_variable_any stopped;
  measure::Meter::Mark last = meter_.mark();
  std::unique_lock lock(mutex_);
  while (!stopped.wait_for(lock, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); })) {
    const measure::Meter::Mark now = meter_.mark();
    const measure::Usage usage = meter_.between(std::exchange(last, now), now);
    read_hottest();
    readings_.watts = usage.watts();
    if (usage.joules) readings_.joules = readings_.joules.value_or(0) + *usage.joules;
    governor_.update(limits_, readings_.celsius, readings_.watts, readings_.thermometer);
    update_budget();
  }
}

void PowerMonitor::read_hottest() {
  readings_.celsius.reset();
  readings_.thermometer.clear();
  for (const auto& [name, read] : thermometers_) {
    const std::optional<double> celsius = read();
    if (celsius <= readings_.celsius) continue;
    readings_.celsius = celsius;
    readings_.thermometer = name;
  }
}

void PowerMonitor::update_budget() {
  networks_.share().set_budget(limits_.total_budget.value_or(networks_.threads() / 2.0) * governor_.pace().share);
}

}  // namespace stillwatch::service
