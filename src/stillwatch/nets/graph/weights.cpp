#include "stillwatch/nets/graph/weights.h"

#include <cmath>

namespace stillwatch::nets {

Filters Filters::scaled(std::span<const float> factors) && {
  // Dead channels would otherwise hold subnormal numbers, which many CPUs multiply a hundred times more slowly.
  constexpr float kNegligible = 1e-20F;
  const int length = depth();
  for (int n = 0; n < outputs(); ++n) {
    for (float& weight : std::span(weights.values).subspan(static_cast<size_t>(n) * length, length)) {
      weight *= factors[n];
      if (std::abs(weight) < kNegligible) weight = 0;
    }
    bias[n] *= factors[n];
  }
  return std::move(*this);
}

Filters Weights::filters(const std::string& layer) const {
  Filters result{layer, tensor(layer + ".weight")};
  if (file_.has(prefix_ + layer + ".bias")) result.bias = tensor(layer + ".bias").values;
  result.bias.resize(result.outputs());
  return result;
}

Filters Weights::filters(const std::string& layer, const std::string& norm) const {
  constexpr float kEpsilon = 1e-5F;
  const std::vector<float> mean = tensor(norm + ".running_mean").values;
  const std::vector<float> variance = tensor(norm + ".running_var").values;
  const std::vector<float> shift = tensor(norm + ".bias").values;
  std::vector<float> gain = tensor(norm + ".weight").values;
  for (size_t n = 0; n < gain.size(); ++n) gain[n] /= std::sqrt(variance[n] + kEpsilon);
  Filters result = filters(layer).scaled(gain);
  for (size_t n = 0; n < gain.size(); ++n) result.bias[n] += shift[n] - mean[n] * gain[n];
  return result;
}

}  // namespace stillwatch::nets
