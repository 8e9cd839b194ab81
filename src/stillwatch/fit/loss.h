#pragma once

#include <functional>
#include <span>
#include <vector>

namespace stillwatch::fit {

/// Gives one example's loss, and writes its derivative by each output into `gradient`, which starts as zeros.
/// `example` is the row of the features. Several threads call it at once.
using Loss = std::function<float(int example, std::span<const float> outputs, std::span<float> gradient)>;

std::vector<float> softmax(std::span<const float> logits);

/// The index of the first of the largest values.
int arg_max(std::span<const float> values);

/// Weighted cross-entropy. Like huber_loss(), it is a term to build a Loss from, on its own part of the outputs.
float softmax_loss(std::span<const float> logits, int label, float weight, std::span<float> gradient);
/// Huber (smooth L1) loss: quadratic within `knee` of the target, and of slope 1 beyond.
float huber_loss(std::span<const float> outputs, std::span<const float> targets, float knee, float weight,
                 std::span<float> gradient);

/// Cross-entropy on all the outputs. With no weights, every example weighs 1.
Loss classification_loss(std::vector<int> labels, std::vector<float> weights = {});

/// Scales the examples' weights so that every class weighs the same and the mean is 1. With none, they start equal.
std::vector<float> balanced_weights(std::span<const int> labels, std::vector<float> weights = {});

}  // namespace stillwatch::fit
