#pragma once

#include <functional>
#include <span>

namespace stillwatch::fit {

/// Gives a smooth function's value at a point, and writes its gradient there.
using Objective = std::function<double(std::span<const float> point, std::span<float> gradient)>;

/// Moves `point` downhill by L-BFGS, until the value has settled to within `tolerance` of itself or the iterations are
/// spent. Returns the value.
double minimise(const Objective& objective, std::span<float> point, int iterations, double tolerance = 1e-4);

}  // namespace stillwatch::fit
