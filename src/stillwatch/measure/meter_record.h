#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "stillwatch/measure/meter.h"
#include "stillwatch/measure/report.h"

namespace stillwatch::measure {

/// What every report of costs says about how they were measured. It outlives its Meter.
struct MeterRecord {
  std::string covers;  ///< Empty with no power sensor.
  std::vector<std::string> rails;
  std::vector<std::string> notes;
  Usage idle;
  std::vector<Meter::Sample> series;
  std::vector<TimeChart::Phase> phases;

  /// Call it when the work is done. Phases are timed by Meter::Mark::time.
  static MeterRecord of(const Meter& meter, Usage idle, std::vector<TimeChart::Phase> phases);

  /// Sentences on what the sensor covers, the idle machine, and any trouble.
  std::vector<std::string> sentences() const;
  /// The same, and the series if `with_series`.
  nlohmann::ordered_json json(bool with_series) const;
  /// Adds the sentences, and charts of power and temperature over time.
  void add_to(Report& report) const;
};

/// The value, or null.
nlohmann::ordered_json json_of(std::optional<double> value);

}  // namespace stillwatch::measure
