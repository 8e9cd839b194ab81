#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stillwatch/nets/calibration.h"
#include "stillwatch/nets/catalogue.h"

namespace stillwatch::nets {

/// The metadata under which a graph names the built-in network that it was made from.
constexpr const char* kNetworkKey = "stillwatch.network";

/// The ways in which a network can be written as a graph.
enum class Form {
  fp32,
  fp16,
  int8_standard,   ///< For any ONNX runtime on a CPU.
  int8_symmetric,  ///< For TensorRT.
  int8_fused,      ///< For Stillwatch's own kernels.
  probed,          ///< Puts out only what calibration measures.
};

/// Which graph to make of a built-in network.
struct Recipe {
  const BuiltIn* network = nullptr;
  /// The names of the outputs wanted, in order; empty for all.
  std::vector<std::string> outputs;
  /// For INT8, in place of the built-in ranges.
  std::optional<Calibration> calibration;
  /// False for a graph that is only being tried, and is not worth a place in the cache.
  bool cached = true;

  Calibration calibration_or_built_in() const { return calibration ? *calibration : built_in_calibration(*network); }
};

/// For the name of a built-in network, or the path of a calibration. Anything else is an Error.
Recipe recipe_named(const std::string& name);

/// The bytes of an ONNX file. The weights are fetched if need be.
std::string build_onnx(const Recipe& recipe, Form form, const RuntimeOptions& options);

}  // namespace stillwatch::nets
