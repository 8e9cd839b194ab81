#include "stillwatch/flow/options.h"

namespace stillwatch::flow {

config::Fields Options::fields() {
  using config::Range;
  // A narrower Gaussian leaves the neighbours no weight, and a polynomial cannot be fitted to one pixel.
  const auto wide_enough = [this] { return poly_sigma == 0 || poly_sigma >= 0.2 ? "" : "0, or from 0.2 to 1000"; };
  return {
      {"pyr_scale", &pyr_scale, "The size of each pyramid level of the flow against the one before",
       Range::above(0).below(1)},
      {"levels", &levels, "Pyramid levels besides the full frame", Range::from(0, 100)},
      {"winsize", &winsize, "The side of the window that is taken to move as one", Range::from(2, 1000)},
      {"iterations", &iterations, "At each level", Range::from(1, 1000)},
      {"poly_n", &poly_n, "The radius within which each pixel's polynomial is fitted", Range::from(1, 100)},
      {"poly_sigma", &poly_sigma, "Of the Gaussian that weights that fit", Range::from(0, 1000), wide_enough},
  };
}

}  // namespace stillwatch::flow
