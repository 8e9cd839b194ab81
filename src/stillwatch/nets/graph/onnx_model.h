#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "stillwatch/core/bounded_files.h"
#include "stillwatch/nets/runtime.h"

namespace stillwatch::nets {

/// An ONNX model: the file at `path`, or else `bytes`, and then `path` only names it in messages.
struct OnnxModel {
  std::filesystem::path path;
  std::string bytes;
};

/// Throws unless the bytes hold a graph as an ONNX model does.
void check_onnx(std::string_view bytes, const std::string& name);

/// The file, once it is known to be an ONNX model within the limit.
MappedFile map_onnx(const std::filesystem::path& path);

/// Whether the model stores its weights in INT8 and within 7 bits, where no CPU's products saturate.
bool has_narrow_weights(std::string_view onnx_bytes);

/// The number format that most of a model's weights are stored in, or INT8 if it quantises anything.
Precision precision_of(std::string_view onnx_bytes);

}  // namespace stillwatch::nets
