#pragma once

#include <array>
#include <vector>

#include "stillwatch/flow/level.h"

namespace stillwatch::flow {

/// Flow in two plain planes without padding.
struct Planes {
  float* u = nullptr;
  float* v = nullptr;
  int width = 0;
  int height = 0;
};

/// One iteration at one level.
struct Iteration {
  const int32_t* before;  ///< The coefficients of the two frames. `after` is needed only at the coarsest level.
  const int32_t* after;
  Lookup lookup;

  /// It starts from the flow in strips that the iteration before left, or else from the coarser level's, or else from
  /// 0.
  const float* from_strips;
  Planes from_coarser;
  /// It ends in strips, or else in planes. A band that covers the level may write over `from_strips`.
  float* to_strips;
  Planes to_planes;
};

/// Improves a level's flow. Setting up the equations, summing them over the window and solving them are one sweep down
/// the image, which keeps only a window's height of rows. Each thread has its own Refiner.
class Refiner {
 public:
  /// The sums down the columns slide from row to row, and are added up afresh at each multiple of this. That stops
  /// rounding errors from trailing behind strong edges. Bands start there too, so that they change no result.
  static constexpr int kFreshRows = 32;

  Refiner(const Kernels& kernels, const Options& options, float coefficient_scale);

  void run(const Level& level, const Iteration& iteration, Band band);

 private:
  EquationRow equations(const Level& level, const Iteration& iteration, int y);
  const float* starting_flow(const Level& level, const Planes& coarser, int y);
  const float* weights(const Level& level, int y);
  void write_planes(const Level& level, const float* flow, int y, const Planes& planes, Band band);

  const Kernels& kernels_;
  int radius_;
  float flow_gain_;
  float product_scale_;

  Buffer<float> ring_;
  Buffer<float> sums_;
  std::vector<const float*> window_;
  std::vector<float> ones_;
  Buffer<float> flow_row_;
  Buffer<float> plain_row_;
  Buffer<float> stretched_;           ///< Two rows of the coarser level's flow, at this level's width.
  std::array<int, 2> stretched_y_{};  ///< Which they are.
  Buffer<float> column_weights_;
  Buffer<float> row_weights_;
};

}  // namespace stillwatch::flow
