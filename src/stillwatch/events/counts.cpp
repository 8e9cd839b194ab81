#include "stillwatch/events/counts.h"

#include <cmath>
#include <format>

#include "stillwatch/core/csv.h"

namespace stillwatch::events {
namespace {

int64_t period_of(double time) { return static_cast<int64_t>(std::floor(time / Counts::kPeriodSeconds)); }

}  // namespace

void Counts::watched(const std::string& camera, const Layout& layout, double from, double to) {
  Camera& counted = cameras_[camera];
  if (counted.places.empty()) {
    for (const Line& line : layout.lines) {
      for (const std::string& direction : line.directions) counted.places.emplace_back(line.name, direction);
    }
    for (const Zone& zone : layout.zones) counted.places.emplace_back(zone.name, name_of(Kind::entered));
  }
  for (int64_t period = period_of(from); period <= period_of(to); ++period) {
    const auto start = static_cast<double>(period * kPeriodSeconds);
    counted.seconds_watched[period] += std::min(to, start + kPeriodSeconds) - std::max(from, start);
  }
}

void Counts::add(const Event& event) {
  if (!event.object) return;
  Camera& camera = cameras_[event.camera];
  auto& passages = camera.unnamed_in_view[*event.object->track];
  if (event.kind == Kind::crossed) passages.emplace_back(period_of(event.time), Place(event.line, event.direction));
  if (event.kind == Kind::entered) passages.emplace_back(period_of(event.time), Place(event.zone, name_of(event.kind)));
  if (!event.object->label && event.kind != Kind::left) return;
  for (const auto& passage : passages) ++camera.by_label[label_of(*event.object)][passage];
  camera.unnamed_in_view.erase(*event.object->track);
}

std::string Counts::csv(const std::function<std::string(double)>& time_text) const {
  std::string text = "start,end,seconds,camera,place,direction,class,count\n";
  for (const auto& [name, camera] : cameras_) {
    auto by_label = camera.by_label;
    if (by_label.empty()) by_label[label_of({})];
    for (const auto& [period, seconds] : camera.seconds_watched) {
      const auto start = static_cast<double>(period * kPeriodSeconds);
      for (const Place& place : camera.places) {
        for (auto& [label, counts] : by_label) {
          text += std::format("{},{},{:.0f},{},{},{},{},{}\n", time_text(start), time_text(start + kPeriodSeconds),
                              seconds, csv_cell(name), csv_cell(place.first), csv_cell(place.second), csv_cell(label),
                              counts[{period, place}]);
        }
      }
    }
  }
  return text;
}

}  // namespace stillwatch::events
