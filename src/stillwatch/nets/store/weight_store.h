#pragma once

#include <filesystem>

#include "stillwatch/nets/catalogue.h"
#include "stillwatch/nets/runtime.h"

namespace stillwatch::nets {

/// Where a network's weights belong in the models folder.
std::filesystem::path weights_path(const BuiltIn& network, const RuntimeOptions& options);

/// Whether a file of the right size is there. It is not verified.
bool has_weights(const BuiltIn& network, const RuntimeOptions& options);

/// The path of the weights, verified against their checksum. Missing or damaged ones are downloaded first, from
/// $HF_ENDPOINT or else huggingface.co; if that fails, the Error says which file to put where.
std::filesystem::path fetch_weights(const BuiltIn& network, const RuntimeOptions& options);

}  // namespace stillwatch::nets
