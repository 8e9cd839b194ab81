#pragma once

#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "stillwatch/core/progress.h"
#include "stillwatch/measure/energy_counter.h"

namespace stillwatch::measure {

struct MeterOptions {
  /// Stands for /sys.
  std::filesystem::path sysfs = "/sys";
  /// HOST or HOST:PORT of an Odroid SmartPower2, or empty.
  std::string smart_power;
  /// Empty leaves GPUs out.
  std::string nvml_library = "libnvidia-ml.so.1";
  /// The rails that add up to the total. With none, those of the sensor that covers the most.
  std::vector<std::string> rails;
  /// Samples a second.
  double rate = 100;

  void check() const;
};

/// What a stretch of time cost. Whatever no sensor measured for all of it is unknown, never 0.
struct Usage {
  double seconds = 0;
  double cpu_seconds = 0;  ///< Of the whole process, without the meter's own thread.
  std::optional<double> joules;
  std::vector<std::optional<double>> rail_joules;  ///< In the order of Meter::rails().
  std::optional<double> peak_celsius;              ///< Of the hottest thermometer.

  std::optional<double> watts() const { return joules ? std::optional(*joules / seconds) : std::nullopt; }
  /// The cost of one of `count` equal steps.
  Usage per(double count) const;
};

/// Samples this machine's power and temperature sensors on a thread of its own, for as long as it lives.
/// With no sensor it starts no thread, and still measures time.
class Meter {
 public:
  /// The state of the sensors at one moment.
  struct Mark {
    double time = 0;  ///< Seconds since the meter started.
    double cpu_seconds = 0;
    std::vector<EnergyCounter::Count> counts;
  };
  struct Sample {
    double time = 0;
    std::optional<double> watts;  ///< The mean since the sample before.
    std::optional<double> celsius;
  };

  explicit Meter(const MeterOptions& options = {});
  Meter(Sensors sensors, const MeterOptions& options);
  ~Meter();

  /// Reads the sensors now.
  Mark mark();
  Usage between(const Mark& from, const Mark& to) const;
  Usage since(const Mark& from) { return between(from, mark()); }
  /// Waits, and gives what the machine uses meanwhile. With no sensor it returns at once.
  Usage idle(const Progress& progress = no_progress);

  /// Power and temperature since the start, thinned to at most a couple of thousand samples.
  std::vector<Sample> series() const;

  bool measures_energy() const { return !covers_.empty(); }
  /// In words, what the total covers and which rails it adds up. Empty with no sensor.
  const std::string& covers() const { return covers_; }
  const std::vector<Rail>& rails() const { return rails_; }
  /// Sensors that are there but cannot be read, or that stopped answering.
  std::vector<std::string> notes() const;
  /// Seconds that a measurement must last for its energy to mean something.
  double shortest_window() const { return shortest_window_; }

 private:
  struct Moment {
    Mark mark;
    std::optional<double> celsius;  ///< The peak since the moment before.
  };

  void choose_rails(std::vector<PowerSensor> sensors, const std::vector<std::string>& wanted);
  Mark read_rails(bool needed);
  void remember(const Mark& mark);
  Usage energy_between(const Mark& from, const Mark& to) const;
  void sample_until_closed(double rate);

  std::vector<Rail> rails_;
  std::vector<Thermometer> thermometers_;
  std::vector<std::string> notes_;
  std::string covers_;
  double shortest_window_ = 0;
  double start_ = 0;

  mutable std::mutex mutex_;
  std::vector<EnergyCounter> counters_;
  std::vector<Moment> history_;
  double history_step_ = 0.1;
  double own_cpu_seconds_ = 0;
  bool closing_ = false;
  std::condition_variable closed_;
  std::thread sampler_;
};

}  // namespace stillwatch::measure
