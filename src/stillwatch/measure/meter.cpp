#include "stillwatch/measure/meter.h"

#include <algorithm>
#include <chrono>
#include <format>

#include "stillwatch/core/error.h"
#include "stillwatch/core/text.h"
#include "stillwatch/core/timing.h"

namespace stillwatch::measure {
namespace fs = std::filesystem;
using namespace std::chrono_literals;
namespace {

constexpr size_t kMostMoments = 2000;
/// Thermometers are slow to read and to change.
constexpr double kThermometerSeconds = 0.1;

Sensors find_sensors(const MeterOptions& options) {
  options.check();
  if (options.sysfs != MeterOptions().sysfs && !fs::is_directory(options.sysfs)) {
    throw Error("`sysfs` {}: not a folder", options.sysfs.string());
  }
  Sensors sensors;
  std::error_code absent;
  const fs::path inner = options.sysfs / "sys";
  find_sysfs_sensors(fs::is_directory(inner, absent) ? inner : options.sysfs, sensors);
  if (!options.nvml_library.empty()) find_nvml_sensors(options.nvml_library, sensors);
  if (!options.smart_power.empty()) connect_smart_power(options.smart_power, sensors);
  return sensors;
}

}  // namespace

void MeterOptions::check() const { require(rate >= 1 && rate <= 500, "`sample_rate` must be from 1 to 500"); }

Usage Usage::per(double count) const {
  Usage step = *this;
  step.seconds /= count;
  step.cpu_seconds /= count;
  if (step.joules) *step.joules /= count;
  for (std::optional<double>& rail : step.rail_joules) {
    if (rail) *rail /= count;
  }
  return step;
}

Meter::Meter(const MeterOptions& options) : Meter(find_sensors(options), options) {}

Meter::Meter(Sensors sensors, const MeterOptions& options)
    : thermometers_(std::move(sensors.thermometers)), notes_(std::move(sensors.notes)), start_(wall_seconds()) {
  options.check();
  choose_rails(std::move(sensors.power), options.rails);
  for (const Rail& rail : rails_) counters_.emplace_back(rail.unit, rail.wraps_at);
  if (rails_.empty() && thermometers_.empty()) return;
  mark();
  sampler_ = std::thread([this, rate = options.rate] { sample_until_closed(rate); });
}

Meter::~Meter() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  closed_.notify_all();
  if (sampler_.joinable()) sampler_.join();
}

void Meter::choose_rails(std::vector<PowerSensor> sensors, const std::vector<std::string>& wanted) {
  std::ranges::stable_sort(sensors, {}, &PowerSensor::reach);
  std::vector<std::string> names;
  for (PowerSensor& sensor : sensors) {
    const bool widest =
        covers_.empty() || (sensor.reach == PowerSensor::Reach::part && sensor.reach == sensors[0].reach);
    std::vector<std::string> counted;
    for (Rail& rail : sensor.rails) {
      const std::string stem = rail.name;
      for (int twin = 2; std::ranges::contains(names, rail.name); ++twin) rail.name = std::format("{}#{}", stem, twin);
      rail.counted = wanted.empty() ? rail.counted && widest : std::ranges::contains(wanted, rail.name);
      if (rail.counted) counted.push_back(rail.name);
      names.push_back(rail.name);
      rails_.push_back(std::move(rail));
    }
    if (counted.empty()) continue;
    covers_ += std::format("{}{}: {}", covers_.empty() ? "" : "; ", wanted.empty() ? sensor.covers : "chosen rails",
                           join(counted, " + "));
    shortest_window_ = std::max(shortest_window_, sensor.shortest_window);
  }
  for (const std::string& name : wanted) {
    if (std::ranges::contains(names, name)) continue;
    throw Error("`rails`: this machine has no rail {}; it has [{}]", name, join(names, ", "));
  }
}

Meter::Mark Meter::read_rails(bool needed) {
  Mark mark{wall_seconds() - start_, process_cpu_seconds() - own_cpu_seconds_, {}};
  for (size_t i = 0; i < rails_.size(); ++i) {
    std::optional<double> reading = rails_[i].read();
    // A sensor on a busy bus fails now and then.
    for (int retry = 0; needed && !reading && retry < 5; ++retry) {
      std::this_thread::sleep_for(1ms);
      reading = rails_[i].read();
    }
    counters_[i].add(mark.time, reading, needed);
    mark.counts.push_back(counters_[i].count());
  }
  return mark;
}

void Meter::remember(const Mark& mark) {
  std::optional<double> celsius;
  for (const Thermometer& thermometer : thermometers_) celsius = std::max(celsius, thermometer.read());
  // The last entry is overwritten until it is a whole step after the one before.
  const size_t count = history_.size();
  if (count >= 2 && history_[count - 1].mark.time < history_[count - 2].mark.time + history_step_) {
    history_.back() = {mark, std::max(history_.back().celsius, celsius)};
    return;
  }
  if (count == kMostMoments) {
    for (size_t i = 0; i < count / 2; ++i) {
      history_[i] = {history_[2 * i + 1].mark, std::max(history_[2 * i].celsius, history_[2 * i + 1].celsius)};
    }
    history_.resize(count / 2);
    history_step_ *= 2;
  }
  history_.push_back({mark, celsius});
}

void Meter::sample_until_closed(double rate) {
  const auto period = std::chrono::duration_cast<std::chrono::nanoseconds>(1s / rate);
  auto due = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  // Where reading takes longer than the period, the wait is still long enough to let mark() in.
  while (!closed_.wait_until(lock, due = std::max(due + period, std::chrono::steady_clock::now() + period / 4),
                             [&] { return closing_; })) {
    const Mark mark = read_rails(false);
    if (mark.time >= history_.back().mark.time + kThermometerSeconds) remember(mark);
    own_cpu_seconds_ = thread_cpu_seconds();
  }
}

Meter::Mark Meter::mark() {
  const std::lock_guard lock(mutex_);
  Mark mark = read_rails(true);
  remember(mark);
  return mark;
}

Usage Meter::energy_between(const Mark& from, const Mark& to) const {
  Usage usage{to.time - from.time, std::max(to.cpu_seconds - from.cpu_seconds, 0.0)};
  double total = 0;
  bool whole = true;
  for (size_t i = 0; i < rails_.size(); ++i) {
    const double joules = to.counts[i].joules - from.counts[i].joules;
    const bool unbroken = to.counts[i].gaps == from.counts[i].gaps;
    // A counter that has not moved was not updated, as in many virtual machines.
    const bool known = unbroken && (joules > 0 || rails_[i].unit == Rail::Unit::watts);
    usage.rail_joules.push_back(known ? std::optional(joules) : std::nullopt);
    if (!rails_[i].counted) continue;
    total += joules;
    whole = whole && unbroken;
  }
  if (whole && total > 0) usage.joules = total;
  return usage;
}

Usage Meter::between(const Mark& from, const Mark& to) const {
  Usage usage = energy_between(from, to);
  const std::lock_guard lock(mutex_);
  for (const Moment& moment : history_) {
    if (moment.mark.time > from.time) usage.peak_celsius = std::max(usage.peak_celsius, moment.celsius);
    if (moment.mark.time >= to.time) break;
  }
  return usage;
}

Usage Meter::idle(const Progress& progress) {
  const double seconds = sampler_.joinable() ? std::max(shortest_window_, 1.0) : 0;
  const Mark from = mark();
  for (const double start = wall_seconds(); wall_seconds() < start + seconds;) {
    progress("measuring the idle machine", wall_seconds() - start, seconds);
    std::this_thread::sleep_for(100ms);
  }
  return since(from);
}

std::vector<Meter::Sample> Meter::series() const {
  const std::lock_guard lock(mutex_);
  std::vector<Sample> samples;
  for (size_t i = 1; i < history_.size(); ++i) {
    const Moment& moment = history_[i];
    samples.push_back({moment.mark.time, energy_between(history_[i - 1].mark, moment.mark).watts(), moment.celsius});
  }
  return samples;
}

std::vector<std::string> Meter::notes() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> notes = notes_;
  for (size_t i = 0; i < rails_.size(); ++i) {
    // The first reading always counts as one gap.
    if (counters_[i].count().gaps > 1)
      notes.push_back(rails_[i].name + " stopped answering; its energy meanwhile is unknown");
  }
  return notes;
}

}  // namespace stillwatch::measure
