#pragma once

#include "stillwatch/core/thread_pool.h"
#include "stillwatch/distill/pseudo_labels.h"
#include "stillwatch/fit/random.h"

namespace stillwatch::distill {

/// Trains a new student in short rounds, so that a live camera can process frames in between.
///
/// Each round draws fresh boxes from a few samples: the teacher's, jittered, and candidates as the student so far
/// refines them (hard example mining). Memory therefore holds pictures, and never more than a round's features.
class Fitting {
 public:
  /// About what a round costs on one desktop core.
  static constexpr double kRoundSeconds = 0.03;

  /// The samples must hold an object.
  Fitting(const PseudoLabels& samples, int rounds);

  void run_round(ThreadPool& pool);
  /// Lets the rounds that are left draw on these samples too. A label that is new in them is not learned.
  void add(const PseudoLabels& samples);

  int rounds_done() const { return round_; }
  bool done() const { return round_ >= rounds_; }
  /// It can detect once a round has run.
  const Student& student() const { return student_; }

 private:
  struct Batch;
  std::vector<Box> draw_boxes(const PseudoLabelledFrame& sample, const Channels& channels);
  void add_examples(const PseudoLabelledFrame& sample, Batch& batch);
  Box jittered(const Box& box, float amount);

  Student student_;
  /// Hard samples are in it twice.
  PseudoLabels samples_;
  int rounds_;
  int round_ = 0;
  fit::Random random_{1};
};

}  // namespace stillwatch::distill
