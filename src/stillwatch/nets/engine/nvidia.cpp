#include "stillwatch/nets/engine/nvidia.h"

#include <dlfcn.h>

#include <array>
#include <filesystem>
#include <format>

namespace stillwatch::nets::nvidia {
namespace {

/// Null if the library or the function is missing. The library stays loaded, as ONNX Runtime is about to need it.
template <class Function>
Function* find_function(const char* library, const char* name) {
  void* handle = dlopen(library, RTLD_LAZY);
  return handle == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(handle, name));
}

}  // namespace

std::optional<std::string> gpu() {
  constexpr const char* kDriver = "libcuda.so.1";
  auto* initialise = find_function<int(unsigned)>(kDriver, "cuInit");
  auto* get_device = find_function<int(int*, int)>(kDriver, "cuDeviceGet");
  auto* get_name = find_function<int(char*, int, int)>(kDriver, "cuDeviceGetName");
  auto* get_version = find_function<int(int*)>(kDriver, "cuDriverGetVersion");
  if (!initialise || !get_device || !get_name || !get_version) return {};
  int device = 0;
  int version = 0;
  std::array<char, 256> name{};
  if (initialise(0) != 0 || get_device(&device, 0) != 0 || get_name(name.data(), name.size() - 1, device) != 0 ||
      get_version(&version) != 0) {
    return {};
  }
  return std::format("{}, CUDA {}", name.data(), version);
}

std::optional<int> tensorrt_version() {
  for (const char* library : {"libnvinfer.so", "libnvinfer.so.10", "libnvinfer.so.8"}) {
    if (auto* version = find_function<int()>(library, "getInferLibVersion")) return version();
  }
  return {};
}

bool has_dla() { return std::filesystem::exists("/dev/nvhost-ctrl-nvdla0"); }

}  // namespace stillwatch::nets::nvidia
