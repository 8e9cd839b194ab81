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

class Refiner;

/// One iteration at one level.
struct Iteration {
  const int32_t* before =
      nullptr;  ///< The coefficients of the two frames. `after` is needed only at the coarsest level.
  const int32_t* after = nullptr;
  Lookup lookup{};

  // It starts from the first of these that is set, or else from no flow.
  Refiner* from_refiner = nullptr;     ///< The iteration before, which makes each row when it is needed.
  const float* from_strips = nullptr;  ///< What the iteration before has left.
  Planes from_coarser;

  // It ends in the first of these that is set. A band that covers the level may write over `from_strips`.
  float* to_strips = nullptr;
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

  void start(const Level& level, const Iteration& iteration, Band band);
  /// Solves the band's next row. The result lasts until the next call.
  const float* next_row();
  /// Solves the rest of the band.
  void finish();

 private:
  void slide_window();
  EquationRow equations(int y);
  const float* starting_flow(int y);
  const float* weights(int y);
  void write_planes(const float* flow);

  const Kernels& kernels_;
  int radius_;
  float flow_gain_;
  float product_scale_;

  Strips strips_;
  const Level* level_ = nullptr;
  Iteration iteration_;
  Band rest_{};       ///< The rows that are still to be solved.
  int entering_ = 0;  ///< The next row whose products are to be made.

  Buffer<float> ring_;
  Buffer<float> sums_with_margin_;
  float* sums_ = nullptr;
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
