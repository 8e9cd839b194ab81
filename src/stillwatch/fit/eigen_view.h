#pragma once

#include <Eigen/Core>
#include <span>

// Arithmetic on whole rows, for the sources of this folder alone: Eigen is slow to compile.
namespace stillwatch::fit {

inline Eigen::Map<Eigen::ArrayXf> array_of(std::span<float> values) { return {values.data(), std::ssize(values)}; }

inline Eigen::Map<const Eigen::ArrayXf> values_of(std::span<const float> values) {
  return {values.data(), std::ssize(values)};
}

}  // namespace stillwatch::fit
