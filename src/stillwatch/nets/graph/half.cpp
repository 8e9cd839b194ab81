#include "stillwatch/nets/graph/half.h"

#include <onnxruntime_cxx_api.h>

#include <algorithm>

namespace stillwatch::nets {

std::vector<uint16_t> to_halves(std::span<const float> values) {
  std::vector<uint16_t> halves(values.size());
  std::ranges::transform(values, halves.begin(), [](float value) { return Ort::Float16_t(value).val; });
  return halves;
}

std::vector<float> from_halves(std::span<const uint16_t> halves) {
  std::vector<float> values(halves.size());
  std::ranges::transform(halves, values.begin(),
                         [](uint16_t bits) { return Ort::Float16_t::FromBits(bits).ToFloat(); });
  return values;
}

}  // namespace stillwatch::nets
