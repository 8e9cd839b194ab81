#include "stillwatch/measure/meter.h"

#include <sys/fsuid.h>

#include <atomic>
#include <format>
#include <fstream>

#include "support.h"

namespace stillwatch::measure {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

/// A made-up /sys.
class MeterOnSysfs : public testing::Test {
 protected:
  void put(const std::string& path, const std::string& text) const {
    fs::create_directories((root / path).parent_path());
    std::ofstream(root / "draft") << text << '\n';
    fs::rename(root / "draft", root / path);
  }
  void put(const std::string& path, int64_t number) const { put(path, std::to_string(number)); }

  static std::string zone(const std::string& id) { return "class/powercap/" + id + "/"; }
  void add_zone(const std::string& id, const std::string& name, int64_t microjoules = 0) const {
    put(zone(id) + "name", name);
    put(zone(id) + "max_energy_range_uj", 100'000'000);
    put(zone(id) + "energy_uj", microjoules);
  }
  void count(const std::string& id, int joules) const { put(zone(id) + "energy_uj", joules * int64_t{1'000'000}); }

  /// Channel n draws n watts.
  void add_ina3221(const std::string& chip, const std::vector<std::string>& labels) const {
    for (size_t n = 1; n <= labels.size(); ++n) {
      put(std::format("{}/in{}_label", chip, n), labels[n - 1]);
      put(std::format("{}/in{}_input", chip, n), 5000);
      put(std::format("{}/curr{}_input", chip, n), 200 * n);
    }
    put(chip + "/name", "ina3221");
  }

  MeterOptions options() const { return {.sysfs = root.path(), .nvml_library = "", .rate = 500}; }
  static double watts_of(Meter& meter) { return meter.since(meter.mark()).watts().value_or(-1); }

  ScratchFolder root;
};

TEST_F(MeterOnSysfs, WithNoSensorEnergyIsUnknown) {
  Meter meter(options());
  const Usage usage = meter.idle();
  EXPECT_FALSE(meter.measures_energy());
  EXPECT_EQ(usage.joules, std::nullopt);
  EXPECT_EQ(usage.peak_celsius, std::nullopt);
}

TEST_F(MeterOnSysfs, RaplCountsPackagesAndMemoryOnceAndWraps) {
  add_zone("intel-rapl:0", "package-0", 95'000'000);
  add_zone("intel-rapl:0:0", "core");
  add_zone("intel-rapl:0:1", "dram");
  add_zone("intel-rapl:1", "package-1");
  add_zone("intel-rapl-mmio:0", "package-0");
  fs::create_directory_symlink("../intel-rapl:0:1", root / (zone("intel-rapl:0") + "intel-rapl:0:1"));
  Meter meter(options());
  const Meter::Mark from = meter.mark();
  count("intel-rapl:0", 5);
  count("intel-rapl:0:0", 7);
  count("intel-rapl:0:1", 2);
  count("intel-rapl:1", 20);
  count("intel-rapl-mmio:0", 10);
  const Usage usage = meter.since(from);
  EXPECT_NEAR(*usage.joules, 32, 1e-9);
  EXPECT_NEAR(*usage.per(4).rail_joules.at(1), 1.75, 1e-9);
  EXPECT_THAT(meter.covers(), EndsWith("(RAPL): package-0 + package-0/dram + package-1"));
}

TEST_F(MeterOnSysfs, PsysContainsThePackage) {
  add_zone("intel-rapl:0", "package-0");
  add_zone("intel-rapl:1", "psys");
  Meter meter(options());
  const Meter::Mark from = meter.mark();
  count("intel-rapl:0", 5);
  count("intel-rapl:1", 9);
  EXPECT_NEAR(*meter.since(from).joules, 9, 1e-9);
}

TEST_F(MeterOnSysfs, ACounterThatStandsStillIsNotZeroJoules) {
  add_zone("intel-rapl:0", "package-0", 123);
  Meter meter(options());
  EXPECT_EQ(meter.since(meter.mark()).joules, std::nullopt);
}

TEST_F(MeterOnSysfs, ASensorThatVanishesLeavesItsTimeUnknown) {
  add_zone("intel-rapl:0", "package-0");
  add_zone("intel-rapl:1", "package-1");
  Meter meter(options());
  const Meter::Mark from = meter.mark();
  count("intel-rapl:0", 5);
  fs::remove_all(root / zone("intel-rapl:1"));
  const Usage broken = meter.since(from);
  EXPECT_EQ(broken.joules, std::nullopt);
  EXPECT_THAT(broken.rail_joules, ElementsAre(5, std::nullopt));
  EXPECT_THAT(meter.notes(), ElementsAre(HasSubstr("package-1 stopped answering")));

  add_zone("intel-rapl:1", "package-1");
  const Meter::Mark back = meter.mark();
  count("intel-rapl:1", 3);
  EXPECT_EQ(meter.since(back).joules, 3);
}

TEST_F(MeterOnSysfs, NoPermissionIsSaid) {
  add_zone("intel-rapl:0", "package-0");
  fs::permissions(root.path(), fs::perms::all);
  fs::permissions(root / (zone("intel-rapl:0") + "energy_uj"), fs::perms::none);
  const int user = setfsuid(65534);  // Root may read anything.
  const Meter meter(options());
  setfsuid(user);
  EXPECT_FALSE(meter.measures_energy());
  EXPECT_THAT(meter.notes(), ElementsAre(HasSubstr("energy_uj: Permission denied (run as root")));
}

TEST_F(MeterOnSysfs, JetPack4NanoCountsItsInputAlone) {
  const std::string chip = "bus/i2c/drivers/ina3221x/6-0040/iio:device0/";
  int n = 0;
  for (const auto& [name, milliwatts] : {std::pair{"POM_5V_IN", 4500}, {"POM_5V_GPU", 1000}, {"POM_5V_CPU", 800}}) {
    put(std::format("{}rail_name_{}", chip, n), name);
    put(std::format("{}in_power{}_input", chip, n++), milliwatts);
  }
  Meter meter(options());
  EXPECT_NEAR(watts_of(meter), 4.5, 1e-6);
  EXPECT_EQ(meter.rails().size(), 3);
}

TEST_F(MeterOnSysfs, AgxXavierAddsSixRails) {
  add_ina3221("bus/i2c/drivers/ina3221/1-0040/hwmon/hwmon3", {"GPU", "CPU", "SOC", "sum of shunts"});
  add_ina3221("bus/i2c/drivers/ina3221/1-0041/hwmon/hwmon4", {"CV", "VDDRQ", "SYS5V"});
  add_ina3221("class/hwmon/hwmon3", {"GPU", "CPU", "SOC"});
  Meter meter(options());
  EXPECT_NEAR(watts_of(meter), 12, 1e-6);
  EXPECT_EQ(meter.rails().size(), 6);
}

TEST_F(MeterOnSysfs, AgxOrinLeavesOutItsMemoryRail) {
  add_ina3221("bus/i2c/drivers/ina3221/1-0040/hwmon/hwmon1", {"VDD_GPU_SOC", "VDD_CPU_CV", "VIN_SYS_5V0"});
  add_ina3221("bus/i2c/drivers/ina3221/1-0041/hwmon/hwmon2", {"NC", "VDDQ_VDD2_1V8AO", "NC"});
  Meter meter(options());
  EXPECT_NEAR(watts_of(meter), 6, 1e-6);
  EXPECT_EQ(meter.rails().size(), 4);
}

TEST_F(MeterOnSysfs, HwmonRailsAreNamedAndCanBeChosen) {
  for (const int chip : {0, 7}) {
    put(std::format("class/hwmon/hwmon{}/name", chip), "ina231");
    put(std::format("class/hwmon/hwmon{}/power1_input", chip), (chip + 1) * 1'000'000);
  }
  Meter both(options());
  EXPECT_NEAR(watts_of(both), 9, 1e-6);
  MeterOptions chosen = options();
  chosen.rails = {"ina231/1#2"};
  Meter one(chosen);
  EXPECT_NEAR(watts_of(one), 8, 1e-6);
  chosen.rails = {"gpu"};
  EXPECT_THAT(error_of([&] { Meter{chosen}; }), HasSubstr("no rail gpu; it has [ina231/1, ina231/1#2]"));
}

TEST_F(MeterOnSysfs, ThePeakIsOfTheHottestZoneThatWorks) {
  int n = 0;
  for (const auto& [type, value] : {std::pair{"CPU-therm", 41'500}, {"PMIC-Die", 100'000}, {"CV0-therm", -256'000}}) {
    put(std::format("class/thermal/thermal_zone{}/type", n), type);
    put(std::format("class/thermal/thermal_zone{}/temp", n++), value);
  }
  put("class/hwmon/hwmon0/name", "nct6775");
  put("class/hwmon/hwmon0/temp4_input", 115'000);
  Meter meter(options());
  const Meter::Mark from = meter.mark();
  EXPECT_EQ(meter.since(from).peak_celsius, 41.5);
  put("class/thermal/thermal_zone0/temp", 60'000);
  meter.mark();
  put("class/thermal/thermal_zone0/temp", 45'000);
  EXPECT_EQ(meter.since(from).peak_celsius, 60);
}

TEST(Meter, SamplesBetweenMarksAndAddsParts) {
  std::atomic<int> reads = 0;
  const Probe wraps_often = [&] { return ++reads % 4; };
  const Probe still = [] { return 0; };
  using enum PowerSensor::Reach;
  Meter meter({{{"a chip", unknown, {{"chip", Rail::Unit::watts, still}}},
                {"CPU", part, {{"cpu", Rail::Unit::joules, wraps_often, true, 4}}},
                {"GPU", part, {{"gpu", Rail::Unit::watts, still}}}}},
              {.rate = 500});
  const Meter::Mark from = meter.mark();
  for (const int first = reads; reads < first + 20;) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  EXPECT_GE(meter.since(from).joules, 20);
  EXPECT_EQ(meter.covers(), "CPU: cpu; GPU: gpu");
  EXPECT_GT(meter.series().at(0).watts, 0);
}

}  // namespace
}  // namespace stillwatch::measure
