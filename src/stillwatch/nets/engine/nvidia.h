#pragma once

#include <optional>
#include <string>

// What NVIDIA's software says of this machine. Its libraries are loaded at run time, so no build depends on them.
namespace stillwatch::nets::nvidia {

/// The name of the first GPU and the version of its driver.
std::optional<std::string> gpu();
std::optional<int> tensorrt_version();
/// ONNX Runtime only logs the lack of one and carries on with the GPU, so it has to be known beforehand.
bool has_dla();

}  // namespace stillwatch::nets::nvidia
