// The sensors that Linux shows as files. Chips are known by their names and labels, since their numbers change at boot.

#include <algorithm>
#include <array>
#include <format>
#include <fstream>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/core/text.h"
#include "stillwatch/measure/sensors/sensors.h"

namespace stillwatch::measure {
namespace fs = std::filesystem;
namespace {

using enum PowerSensor::Reach;

/// The entries of each of `folders` whose names start with `prefix`, in order.
std::vector<fs::path> entries(const std::vector<fs::path>& folders, std::string_view prefix = "") {
  std::vector<fs::path> found;
  std::error_code absent;
  for (const fs::path& folder : folders) {
    for (const fs::path& path : fs::directory_iterator(folder, absent)) {
      if (path.filename().string().starts_with(prefix)) found.push_back(path);
    }
  }
  std::ranges::sort(found);
  return found;
}

std::string first_line(const fs::path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

/// It opens the file each time, which is how a sensor that has gone is noticed.
Probe number_in(const fs::path& path, double unit) {
  return [path, unit] {
    double number = 0;
    return std::ifstream(path) >> number ? std::optional(number * unit) : std::nullopt;
  };
}

/// Whether `path` can be opened. If it is there and cannot, a note says why.
bool usable(const fs::path& path, Sensors& sensors) {
  if (std::ifstream(path)) return true;
  if (errno != ENOENT && errno != ENOTDIR) {
    const std::string advice = errno == EACCES ? " (run as root, or let this user read it)" : "";
    const std::string cause = last_system_error();
    sensors.notes.push_back(std::format("cannot read {}: {}{}", path.string(), cause, advice));
  }
  return false;
}

void add(PowerSensor sensor, Sensors& sensors) {
  if (!sensor.rails.empty()) sensors.power.push_back(std::move(sensor));
}

/// If one of `rails` is among `names`, it alone counts.
bool count_only(std::vector<Rail>& rails, std::initializer_list<std::string_view> names) {
  const auto whole = std::ranges::find_first_of(rails, names, {}, &Rail::name);
  if (whole == rails.end()) return false;
  for (Rail& rail : rails) rail.counted = &rail == &*whole;
  return true;
}

void find_rapl(const fs::path& root, Sensors& sensors) {
  // The colon leaves out intel-rapl-mmio, which repeats the package. Linux lists the inner zones here too.
  std::vector<fs::path> zones = entries({root / "class/powercap"}, "intel-rapl:");
  for (const fs::path& inner : entries(zones, "intel-rapl:")) {
    if (!std::ranges::contains(zones, inner.filename(), &fs::path::filename)) zones.push_back(inner);
  }
  PowerSensor rapl{"the processor, without disks, GPU cards or the supply's losses (RAPL)", part};
  for (const fs::path& zone : zones) {
    if (!usable(zone / "energy_uj", sensors)) continue;
    const std::string id = zone.filename();
    const std::string outer = id.substr(0, id.find(':', id.find(':') + 1));
    const std::string name = first_line(zone / "name");
    rapl.rails.push_back({id == outer ? name : first_line(root / "class/powercap" / outer / "name") + "/" + name,
                          Rail::Unit::joules, number_in(zone / "energy_uj", 1e-6),
                          name.starts_with("package") || name == "dram",
                          number_in(zone / "max_energy_range_uj", 1e-6)().value_or(0)});
  }
  if (count_only(rapl.rails, {"psys"})) {
    rapl.covers = "the whole platform (RAPL)";
    rapl.reach = board;
  }
  add(std::move(rapl), sensors);
}

/// Channel `n` of a hwmon chip, if it gives power, or voltage and current.
std::optional<Rail> hwmon_rail(const fs::path& chip, int n, Sensors& sensors) {
  const auto file = [&](std::string_view kind, std::string_view item) {
    return chip / std::format("{}{}_{}", kind, n, item);
  };
  for (const std::string_view item : {"input", "average"}) {
    if (!usable(file("power", item), sensors)) continue;
    return Rail{first_line(file("power", "label")), Rail::Unit::watts, number_in(file("power", item), 1e-6)};
  }
  if (!usable(file("curr", "input"), sensors) || !usable(file("in", "input"), sensors)) return std::nullopt;
  return Rail{first_line(file("in", "label")), Rail::Unit::watts,
              [volts = number_in(file("in", "input"), 1e-3), amps = number_in(file("curr", "input"), 1e-3)] {
                const std::optional<double> v = volts();
                const std::optional<double> a = amps();
                return v && a ? std::optional(*v * *a) : std::nullopt;
              }};
}

bool find_jetson(const fs::path& root, Sensors& sensors) {
  PowerSensor jetson{"the Jetson module, without the supply's losses (INA3221)", board};
  for (const fs::path& chip : entries(entries({root / "bus/i2c/drivers/ina3221x"}), "iio:device")) {  // JetPack 4
    for (int n = 0; n < 3; ++n) {
      const fs::path power = chip / std::format("in_power{}_input", n);
      if (!usable(power, sensors)) continue;
      jetson.rails.push_back(
          {first_line(chip / std::format("rail_name_{}", n)), Rail::Unit::watts, number_in(power, 1e-3)});
    }
  }
  for (const fs::path& chip : entries(entries(entries({root / "bus/i2c/drivers/ina3221"}), "hwmon"), "hwmon")) {
    // The channels after the third are shunt voltages and sums.
    for (int n = 1; n <= 3; ++n) {
      if (std::optional<Rail> rail = hwmon_rail(chip, n, sensors)) jetson.rails.push_back(std::move(*rail));
    }
  }
  std::erase_if(jetson.rails, [](const Rail& rail) { return rail.name == "NC"; });
  // On the AGX Orin, VIN_SYS_5V0 contains the memory's rail.
  for (Rail& rail : jetson.rails) rail.counted = rail.name != "VDDQ_VDD2_1V8AO";
  count_only(jetson.rails, {"VDD_IN", "POM_5V_IN"});
  const bool found = !jetson.rails.empty();
  add(std::move(jetson), sensors);
  return found;
}

void add_thermometer(std::string name, const fs::path& path, Sensors& sensors) {
  if (!usable(path, sensors)) return;
  sensors.thermometers.emplace_back(std::move(name), [celsius = number_in(path, 1e-3)] {
    const std::optional<double> value = celsius();
    return value > -200 ? value : std::nullopt;  // A zone that is switched off says -256 °C.
  });
}

/// Whether a chip or a thermal zone is on a processor. The rest measure disks, radios and chargers, or nothing: a
/// mainboard's unconnected inputs often say 79 °C or more, and Jetson's power chip always says 100 °C.
bool is_on_processor(const std::string& name) {
  constexpr std::array kParts = {"cpu",     "core",     "soc",     "pkg", "gpu",     "k8temp",
                                 "k10temp", "zenpower", "bcm2835", "tj-", "nouveau", "cluster"};
  return std::ranges::any_of(kParts, [&](const char* part) { return lower_case(name).contains(part); });
}

void find_thermal_zones(const fs::path& root, Sensors& sensors) {
  const std::vector<fs::path> zones = entries({root / "class/thermal"}, "thermal_zone");
  const auto add_zones = [&](const auto& wanted) {
    for (const fs::path& zone : zones) {
      if (const std::string type = first_line(zone / "type"); wanted(type))
        add_thermometer(type, zone / "temp", sensors);
    }
  };
  add_zones(is_on_processor);
  // A board's device tree may call its processor's zone anything.
  if (sensors.thermometers.empty()) add_zones([](const std::string& type) { return !type.starts_with("PMIC"); });
}

void find_hwmon(const fs::path& root, bool jetson, Sensors& sensors) {
  PowerSensor others{"rails that are taken not to overlap (hwmon)", unknown};
  for (const fs::path& chip : entries({root / "class/hwmon"}, "hwmon")) {
    const std::string name = first_line(chip / "name");
    for (const fs::path& file : entries({chip}, "temp")) {
      const std::string input = file.filename();
      if (input.ends_with("_input") && is_on_processor(name))
        add_thermometer(std::format("{}/{}", name, input.substr(0, input.find('_'))), file, sensors);
    }
    // A battery's power is that of charging it, whenever it is plugged in.
    if (name.starts_with("BAT") || (jetson && name == "ina3221")) continue;
    for (int n = 0; n <= 16; ++n) {
      std::optional<Rail> rail = hwmon_rail(chip, n, sensors);
      if (!rail || rail->name == "NC") continue;
      rail->name = std::format("{}/{}", name, rail->name.empty() ? std::to_string(n) : rail->name);
      others.rails.push_back(std::move(*rail));
    }
  }
  add(std::move(others), sensors);
}

}  // namespace

void find_sysfs_sensors(const fs::path& root, Sensors& sensors) {
  find_rapl(root, sensors);
  find_hwmon(root, find_jetson(root, sensors), sensors);
  find_thermal_zones(root, sensors);
}

}  // namespace stillwatch::measure
