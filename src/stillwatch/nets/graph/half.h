#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace stillwatch::nets {

/// To and from the bits of IEEE half-precision numbers.
std::vector<uint16_t> to_halves(std::span<const float> values);
std::vector<float> from_halves(std::span<const uint16_t> halves);

}  // namespace stillwatch::nets
