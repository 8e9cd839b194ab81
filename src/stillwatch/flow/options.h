#pragma once

#include "stillwatch/config/field.h"

namespace stillwatch::flow {

/// The settings of Farnebäck's method, with OpenCV's names, meanings and usual values.
struct Options {
  double pyr_scale = 0.5;   ///< The size of each level of the pyramid against the one before.
  int levels = 3;           ///< Levels besides the full frame. They stop before a side falls under 32 px.
  int winsize = 15;         ///< The side of the window in which motion is taken to be the same.
  int iterations = 3;       ///< At each level.
  int poly_n = 5;           ///< The radius of the neighbourhood to which each pixel's polynomial is fitted.
  double poly_sigma = 1.2;  ///< Of the Gaussian that weights that fit. 0 means 0.3 × poly_n.

  /// What the authors of the localization paper use.
  static Options paper() { return {0.75, 1, 15, 2, 3, 0.9}; }

  config::Fields fields();
  void check() const { config::check(*this); }
};

}  // namespace stillwatch::flow
