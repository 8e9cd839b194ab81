// NVIDIA's management library comes with the driver, so it is loaded at run time and its few calls are declared here.

#include <dlfcn.h>

#include <format>
#include <memory>

#include "stillwatch/measure/sensors/sensors.h"

namespace stillwatch::measure {
namespace {

class Nvml {
 public:
  explicit Nvml(const std::string& library)
      : library_(dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)), ready_(call("nvmlInit_v2")) {}
  ~Nvml() {
    if (ready_) call("nvmlShutdown");
    if (library_ != nullptr) dlclose(library_);
  }
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;

  bool ready() const { return ready_; }

  /// Whether the function exists and succeeds.
  template <class... Args>
  bool call(const char* name, Args... args) const {
    void* function = library_ != nullptr ? dlsym(library_, name) : nullptr;
    return function != nullptr && reinterpret_cast<int (*)(Args...)>(function)(args...) == 0;
  }

 private:
  void* library_;
  bool ready_;
};

}  // namespace

void find_nvml_sensors(const std::string& library, Sensors& sensors) {
  const auto nvml = std::make_shared<Nvml>(library);
  unsigned count = 0;
  if (!nvml->ready() || !nvml->call("nvmlDeviceGetCount_v2", &count)) return;
  PowerSensor gpus{"the whole GPU, with other programs' work on it (NVML)", PowerSensor::Reach::part, {}, 1};
  for (unsigned index = 0; index < count; ++index) {
    void* gpu = nullptr;
    if (!nvml->call("nvmlDeviceGetHandleByIndex_v2", index, &gpu)) continue;
    const std::string name = std::format("gpu{}", index);
    sensors.thermometers.emplace_back(name, [nvml, gpu] {
      constexpr int kDie = 0;
      unsigned celsius = 0;
      return nvml->call("nvmlDeviceGetTemperature", gpu, kDie, &celsius) ? std::optional<double>(celsius)
                                                                         : std::nullopt;
    });
    const Probe joules = [nvml, gpu] {
      unsigned long long millijoules = 0;
      const bool read = nvml->call("nvmlDeviceGetTotalEnergyConsumption", gpu, &millijoules);
      return read ? std::optional(millijoules * 1e-3) : std::nullopt;
    };
    const Probe watts = [nvml, gpu] {
      unsigned milliwatts = 0;
      return nvml->call("nvmlDeviceGetPowerUsage", gpu, &milliwatts) ? std::optional(milliwatts * 1e-3) : std::nullopt;
    };
    if (joules()) {
      gpus.rails.push_back({name, Rail::Unit::joules, joules});
    } else if (watts()) {  // Before Volta there is only a mean over about a second.
      gpus.rails.push_back({name, Rail::Unit::watts, watts});
      gpus.shortest_window = 3;
    }
  }
  if (!gpus.rails.empty()) sensors.power.push_back(std::move(gpus));
}

}  // namespace stillwatch::measure
