#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace stillwatch::measure {

/// Gives nothing while the sensor does not answer.
using Probe = std::function<std::optional<double>()>;

/// One thing whose energy a sensor measures.
struct Rail {
  enum class Unit { watts, joules };

  std::string name;
  Unit unit = Unit::watts;
  Probe read;
  bool counted = true;  ///< False where a counted rail of the same sensor contains this one.
  double wraps_at = 0;  ///< Where a counter of joules starts again.
};

struct PowerSensor {
  /// What a sensor covers, the widest first. The total comes from the widest available; only `part` sensors are summed.
  enum class Reach { supply, board, part, unknown };

  std::string covers;  ///< In words, such as "the whole GPU (NVML)".
  Reach reach = Reach::unknown;
  std::vector<Rail> rails;
  /// Seconds under which a measurement means little, since the sensor updates too seldom.
  double shortest_window = 0.5;
};

struct Thermometer {
  std::string name;
  Probe read;  ///< In °C.
};

struct Sensors {
  std::vector<PowerSensor> power;
  std::vector<Thermometer> thermometers;  ///< Those of the processors.
  /// Sensors that are there but cannot be used, and why.
  std::vector<std::string> notes;
};

/// Adds RAPL, Jetson's INA3221, other hwmon chips and the thermal zones under `root`, which stands for /sys.
void find_sysfs_sensors(const std::filesystem::path& root, Sensors& sensors);

/// Adds the NVIDIA GPUs, if `library` can be loaded.
void find_nvml_sensors(const std::string& library, Sensors& sensors);

/// Adds the Odroid SmartPower2 at HOST or HOST:PORT. Throws an Error unless it sends a reading.
void connect_smart_power(const std::string& address, Sensors& sensors);

/// The watts in a line from a SmartPower, if it is a whole reading.
std::optional<double> smart_power_watts(const std::string& line);

}  // namespace stillwatch::measure
