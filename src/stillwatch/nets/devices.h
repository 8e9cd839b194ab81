#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stillwatch/nets/runtime.h"

namespace stillwatch::nets {

/// One way to run a network.
struct Target {
  Device device = Device::cpu;
  Precision precision = Precision::fp32;

  bool operator==(const Target&) const = default;
};

/// Every device of this machine, with each precision that it takes: the CPU first, and FP32 first.
std::vector<Target> available_targets();

/// Why this machine, or this build, cannot use a device; nothing if it can.
std::optional<std::string> why_absent(Device device);

/// Throws an Error that says why, unless the device is there and takes the precision.
void require_available(Target target);
void require_present(Device device);

/// The number of pictures that a device should be given in one call.
inline int batch_size_of(Device device) { return device == Device::cuda || device == Device::tensorrt ? 4 : 1; }

}  // namespace stillwatch::nets
