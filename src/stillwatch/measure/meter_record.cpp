#include "stillwatch/measure/meter_record.h"

#include <format>
#include <nlohmann/json.hpp>

#include "stillwatch/core/json.h"

namespace stillwatch::measure {

Json json_of(std::optional<double> value) { return value ? Json(*value) : Json(); }

MeterRecord MeterRecord::of(const Meter& meter, Usage idle, std::vector<TimeChart::Phase> phases) {
  MeterRecord record{meter.covers(), {}, meter.notes(), std::move(idle), meter.series(), std::move(phases)};
  for (const Rail& rail : meter.rails()) record.rails.push_back(rail.name);
  return record;
}

std::vector<std::string> MeterRecord::sentences() const {
  std::vector<std::string> lines;
  if (covers.empty()) {
    lines.emplace_back("Energy is unavailable: this machine shows no power sensor. CPU time stands beside it.");
  } else {
    lines.push_back(std::format("Energy covers {}.", covers));
    lines.push_back(idle.joules ? std::format("It includes the idle power of {} W.", cell_of(idle.watts()))
                                : "The idle power is unavailable: the sensor gave no reading.");
  }
  if (idle.peak_celsius) lines.push_back(std::format("The idle temperature was {:.1f} °C.", *idle.peak_celsius));
  for (const std::string& note : notes) lines.push_back(std::format("Note: {}.", note));
  return lines;
}

Json MeterRecord::json(bool with_series) const {
  Json record = {{"covers", covers.empty() ? Json() : Json(covers)},
                 {"rails", rails},
                 {"idle_watts", json_of(idle.watts())},
                 {"idle_celsius", json_of(idle.peak_celsius)},
                 {"notes", notes}};
  if (!with_series) return record;
  record["phases"] = Json::array();
  record["series"] = Json::array();
  for (const auto& [name, start, end] : phases)
    record["phases"].push_back({{"name", name}, {"start", start}, {"end", end}});
  for (const auto& [time, watts, celsius] : series) {
    if (watts || celsius)
      record["series"].push_back({{"time", time}, {"watts", json_of(watts)}, {"celsius", json_of(celsius)}});
  }
  return record;
}

void MeterRecord::add_to(Report& report) const {
  TimeChart power{"Power over time, W", {}, phases};
  TimeChart temperature{"Temperature over time, °C", {}, phases};
  for (const Meter::Sample& sample : series) {
    power.points.push_back({sample.time, sample.watts});
    temperature.points.push_back({sample.time, sample.celsius});
  }
  report.add(power);
  for (const std::string& sentence : sentences()) report.add_text(sentence);
  report.add(temperature);
}

}  // namespace stillwatch::measure
