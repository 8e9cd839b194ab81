#include "stillwatch/scene/blend.h"

#include <cmath>
#include <numeric>

#include "stillwatch/fit/loss.h"
#include "stillwatch/fit/minimise.h"

namespace stillwatch::scene {
namespace {

/// The parameters are the logarithm of each weight against an equal share, which keeps it positive, and then the
/// biases.
Blend blend_of(std::span<const float> parameters, int heads) {
  Blend blend{{}, {parameters.begin() + heads, parameters.end()}};
  for (const float parameter : parameters.first(heads)) blend.weights.push_back(std::exp(parameter) / heads);
  return blend;
}

}  // namespace

std::vector<float> Blend::apply(std::span<const float> logits) const {
  std::vector<float> sum = bias;
  for (size_t head = 0; head < weights.size(); ++head) {
    for (size_t state = 0; state < sum.size(); ++state) sum[state] += weights[head] * logits[head * sum.size() + state];
  }
  return sum;
}

Blend Blend::fitted(const fit::Matrix& logits, std::span<const int> labels, std::span<const float> evidence, int heads,
                    int states) {
  const auto objective = [&](std::span<const float> parameters, std::span<float> gradient) {
    const Blend blend = blend_of(parameters, heads);
    // A standard normal prior on every parameter.
    double loss = std::inner_product(parameters.begin(), parameters.end(), parameters.begin(), 0.0) / 2;
    std::ranges::copy(parameters, gradient.begin());
    std::vector<float> slopes(states);
    for (int i = 0; i < logits.rows(); ++i) {
      if (evidence[i] == 0) continue;
      loss += fit::softmax_loss(blend.apply(logits[i]), labels[i], evidence[i], slopes);
      for (int state = 0; state < states; ++state) gradient[heads + state] += slopes[state];
      for (int head = 0; head < heads; ++head) {
        gradient[head] +=
            blend.weights[head] * std::inner_product(slopes.begin(), slopes.end(), &logits[i][head * states], 0.0F);
      }
    }
    return loss;
  };
  std::vector<float> parameters(heads + states);
  fit::minimise(objective, parameters, 50);
  return blend_of(parameters, heads);
}

}  // namespace stillwatch::scene
