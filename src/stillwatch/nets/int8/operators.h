#pragma once

namespace Ort {  // NOLINT(readability-identifier-naming)
struct SessionOptions;
}

namespace stillwatch::nets::int8 {

/// Offers a session the kernels of int8/kernels.h, as operators of the domain "stillwatch".
void add_operators(Ort::SessionOptions& session);

}  // namespace stillwatch::nets::int8
