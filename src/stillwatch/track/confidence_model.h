#pragma once

#include <array>

namespace stillwatch::track {

/// What is known of a track that the detector has seen. Margins are those of Parameters.
enum Feature {
  kBias,
  kMargin,        ///< Of its last detection.
  kMeanMargin,    ///< Over the detector's last few answers, with a miss as the least.
  kUnderTypical,  ///< How far that lies under what travelling objects get on this camera.
  kDetections,    ///< Their logarithm.
  kMisses,        ///< In a row, of a track that is not parked.
  kCoasting,      ///< Seconds since its pixels were last found.
  kFill,          ///< The share of foreground in its box, before it parked.
  kEmptyMover,    ///< It is not part of the background, and yet its box has next to no foreground.
  kOverlap,       ///< Its largest IoU with a track that has a higher mean margin.
  kInside,        ///< The largest share of it within such a track of like size.
  kOutlined,      ///< A piece of foreground has its shape.
  kFeatures,
};
using Features = std::array<float, kFeatures>;

/// The weights of a logistic regression, whose result is the chance that a track's box is right.
using ConfidenceModel = Features;

/// From bench/fit_confidence.py.
inline constexpr ConfidenceModel kFittedConfidence = {-0.10F, 0.24F, 0.03F,  -0.40F, 0.10F,  -0.53F,
                                                      -1.02F, 0.65F, -1.38F, -0.53F, -0.62F, 0.96F};

}  // namespace stillwatch::track
