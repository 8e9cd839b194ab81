#include "stillwatch/fit/loss.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace stillwatch::fit {
namespace {

/// Writes `total` × softmax(logits), and returns the logarithm of the softmax's denominator.
float write_softmax(std::span<const float> logits, float total, std::span<float> result) {
  const float largest = std::ranges::max(logits);
  float sum = 0;
  // The floor keeps gradients clear of denormal numbers, which are slow.
  for (size_t i = 0; i < logits.size(); ++i) sum += result[i] = std::exp(std::max(logits[i] - largest, -30.0F));
  for (float& value : result) value *= total / sum;
  return largest + std::log(sum);
}

}  // namespace

std::vector<float> softmax(std::span<const float> logits) {
  std::vector<float> probabilities(logits.size());
  write_softmax(logits, 1, probabilities);
  return probabilities;
}

int arg_max(std::span<const float> values) {
  return static_cast<int>(std::ranges::max_element(values) - values.begin());
}

float softmax_loss(std::span<const float> logits, int label, float weight, std::span<float> gradient) {
  const float log_sum = write_softmax(logits, weight, gradient);
  gradient[label] -= weight;
  return weight * (log_sum - logits[label]);
}

float huber_loss(std::span<const float> outputs, std::span<const float> targets, float knee, float weight,
                 std::span<float> gradient) {
  float loss = 0;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const float miss = outputs[i] - targets[i];
    const float slope = std::clamp(miss / knee, -1.0F, 1.0F);
    gradient[i] = weight * slope;
    loss += slope * (miss - slope * knee / 2);
  }
  return weight * loss;
}

Loss classification_loss(std::vector<int> labels, std::vector<float> weights) {
  weights.resize(labels.size(), 1);
  return [labels = std::move(labels), weights = std::move(weights)](int example, auto outputs, auto gradient) {
    return softmax_loss(outputs, labels[example], weights[example], gradient);
  };
}

std::vector<float> balanced_weights(std::span<const int> labels, std::vector<float> weights) {
  weights.resize(labels.size(), 1);
  std::map<int, double> totals;
  for (size_t i = 0; i < labels.size(); ++i) {
    if (weights[i] > 0) totals[labels[i]] += weights[i];
  }
  for (size_t i = 0; i < labels.size(); ++i) {
    if (weights[i] > 0) weights[i] *= static_cast<float>(labels.size() / (totals.size() * totals[labels[i]]));
  }
  return weights;
}

}  // namespace stillwatch::fit
