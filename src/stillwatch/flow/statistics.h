#pragma once

#include "stillwatch/flow/field.h"

namespace stillwatch::flow {

/// The localization paper's T_F: a pixel moves if either component of its flow reaches this.
constexpr float kMovingFlow = 0.7F;

/// In pixels from one frame to the next.
struct Statistics {
  double mean_u = 0;
  double mean_v = 0;
  double mean_speed = 0;
  double max_speed = 0;
  double moving = 0;  ///< The share of the pixels.
};
Statistics statistics_of(const Field& field);

struct Agreement {
  double endpoint_error = 0;  ///< The mean distance between the two fields' vectors.
  double same_mask = 0;       ///< The share of the pixels that move in both or in neither.
};
/// The fields must be of the same size.
Agreement agreement_of(const Field& a, const Field& b);

}  // namespace stillwatch::flow
