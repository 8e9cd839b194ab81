#pragma once

#include <cstdint>

#include "stillwatch/core/progress.h"
#include "stillwatch/core/thread_pool.h"
#include "stillwatch/fit/head.h"
#include "stillwatch/fit/loss.h"

namespace stillwatch::fit {

enum class Solver {
  adam,   ///< Small batches in a shuffled order: for hidden layers, and for many examples.
  lbfgs,  ///< All examples at every step, until the loss settles: for linear heads, where it needs no tuning.
};

struct TrainOptions {
  Solver solver = Solver::adam;
  int epochs = 20;             ///< Passes over the examples. L-BFGS may stop sooner.
  float weight_decay = 1e-4F;  ///< The mean loss gains half this times the sum of the squared weights.

  // For Adam alone.
  int batch = 256;
  float learning_rate = 3e-3F;  ///< The peak. It rises over the first twentieth of the steps, then falls to zero.
  float dropout = 0;            ///< The share of hidden units that are dropped for each example.
  uint64_t seed = 1;

  Progress progress = no_progress;

  void check() const;
};

/// Lowers the mean of `loss` over the rows of `features`, going on from the weights that `head` has, and returns the
/// mean of the last pass. The same arguments give the same head, with any number of threads.
double train(Head& head, const Matrix& features, const Loss& loss, const TrainOptions& options, ThreadPool& pool);

}  // namespace stillwatch::fit
