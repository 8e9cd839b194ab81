#pragma once

#include <map>
#include <string>

#include "stillwatch/nets/devices.h"
#include "stillwatch/nets/engine/session.h"

namespace Ort {  // NOLINT(readability-identifier-naming)
struct SessionOptions;
}

namespace stillwatch::nets {

/// Whether this ONNX Runtime was built with what the device needs.
bool has_provider(Device device);

/// Makes a session use its device.
void add_providers(Ort::SessionOptions& session, const SessionOptions& options);

/// What TensorRT's provider is told. Nothing invalidates its engine cache, so each combination of model, options,
/// ONNX Runtime and `platform` (the GPU, its driver and TensorRT's version) gets a folder of its own.
std::map<std::string, std::string> tensorrt_settings(const SessionOptions& options, const std::string& platform);

}  // namespace stillwatch::nets
