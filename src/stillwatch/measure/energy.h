#pragma once

#include <cmath>
#include <optional>

// The arithmetic of the two papers' cost tables. What was not measured stays unknown in every result.

namespace stillwatch::measure {

/// Energy × time, in joule-milliseconds.
inline std::optional<double> energy_delay_product(std::optional<double> joules, double seconds) {
  return joules ? std::optional(*joules * seconds * 1e3) : std::nullopt;
}

/// How many times smaller `cost` is than `baseline`.
inline std::optional<double> reduction_ratio(std::optional<double> baseline, std::optional<double> cost) {
  return baseline && cost && *cost > 0 ? std::optional(*baseline / *cost) : std::nullopt;
}

/// Energy consumption per training image, in kWh. It is defined only for a model whose accuracy reaches `quality`.
inline std::optional<double> ecti(std::optional<double> joules, int images, double accuracy, double quality) {
  return joules && images > 0 && accuracy >= quality ? std::optional(*joules / 3.6e6 / images) : std::nullopt;
}

/// Estimates of how many times shorter a device's life is for running hotter than it idles.
struct Lifespan {
  double rule;   ///< By the rule that every so many degrees halve it.
  double paper;  ///< By the scene paper's straight line, which gives 0 for no rise.
};
/// `halving` is usually taken to be from 10 to 15 °C.
inline Lifespan lifespan_factor(double rise, double halving) { return {std::exp2(rise / halving), 2 * rise / halving}; }

}  // namespace stillwatch::measure
