#include "stillwatch/flow/options.h"

#include "stillwatch/core/error.h"

namespace stillwatch::flow {

void Options::check() const {
  require(pyr_scale > 0 && pyr_scale < 1, "--pyr-scale must be above 0 and below 1, not {}", pyr_scale);
  require(levels >= 0 && levels <= 100, "--levels must be from 0 to 100, not {}", levels);
  require(winsize >= 2 && winsize <= 1000, "--winsize must be from 2 to 1000, not {}", winsize);
  require(iterations >= 1 && iterations <= 1000, "--iterations must be from 1 to 1000, not {}", iterations);
  require(poly_n >= 1 && poly_n <= 100, "--poly-n must be from 1 to 100, not {}", poly_n);
  // A narrower Gaussian leaves the neighbours no weight, and a polynomial cannot be fitted to one pixel.
  require(poly_sigma == 0 || (poly_sigma >= 0.2 && poly_sigma <= 1000),
          "--poly-sigma must be 0, or from 0.2 to 1000, not {}", poly_sigma);
}

}  // namespace stillwatch::flow
