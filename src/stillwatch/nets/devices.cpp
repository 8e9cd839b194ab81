#include "stillwatch/nets/devices.h"

#include "stillwatch/core/error.h"
#include "stillwatch/nets/engine/nvidia.h"
#include "stillwatch/nets/engine/providers.h"

namespace stillwatch::nets {
namespace {

std::optional<std::string> why_refused(Target target) {
  if (target.device == Device::cuda && target.precision == Precision::int8) {
    return "CUDA alone has no INT8 convolutions; `device` tensorrt has";
  }
  if (target.device == Device::dla && target.precision != Precision::fp16)
    return "networks run on the DLA in fp16 only";
  return {};
}

}  // namespace

std::optional<std::string> why_absent(Device device) {
  if (device == Device::cpu) return {};
  if (!has_provider(device)) {
    return device == Device::cuda ? "this build's ONNX Runtime has no CUDA provider; build with `make build CUDA=1`"
                                  : "this build's ONNX Runtime has no TensorRT provider; see docs/devices.md";
  }
  if (!nvidia::gpu()) return "there is no NVIDIA GPU, or no driver for it";
  if (device == Device::cuda) return {};
  if (!nvidia::tensorrt_version()) return "TensorRT's library, libnvinfer, is not installed";
  if (device == Device::dla && !nvidia::has_dla()) return "this board has no DLA";
  return {};
}

void require_present(Device device) {
  if (const auto cause = why_absent(device)) throw Error("cannot run on {}: {}", name_of(device), *cause);
}

void require_available(Target target) {
  require_present(target.device);
  if (const auto cause = why_refused(target)) {
    throw Error("cannot run {} on {}: {}", name_of(target.precision), name_of(target.device), *cause);
  }
}

std::vector<Target> available_targets() {
  std::vector<Target> targets;
  for (const Device device : {Device::cpu, Device::cuda, Device::tensorrt, Device::dla}) {
    if (why_absent(device)) continue;
    for (const Precision precision : {Precision::fp32, Precision::fp16, Precision::int8}) {
      if (!why_refused({device, precision})) targets.push_back({device, precision});
    }
  }
  return targets;
}

}  // namespace stillwatch::nets
