#pragma once

#include <string>
#include <vector>

#include "stillwatch/core/geometry.h"
#include "stillwatch/core/progress.h"
#include "stillwatch/flow/statistics.h"

namespace stillwatch::pipeline {

struct FlowBenchOptions {
  /// A video, or a folder of stills. Empty renders a crowded yard.
  std::string input;
  std::vector<Size> sizes{{320, 240}, {720, 405}, {1920, 1080}};
  /// Each round times every contender on one pair of frames, so that all see the same load and heat.
  int rounds = 6;
  /// For FlowTiming::threaded. The other figures use one thread.
  int threads = 1;

  void check() const;
};

/// The least time that one pair of frames took, in CPU seconds of one thread unless it says otherwise.
struct FlowTiming {
  Size size;
  std::string settings;  ///< "usual" or "paper".
  std::string instruction_set;
  double ours = 0;       ///< From two raw frames, as OpenCV works.
  double streaming = 0;  ///< With the earlier frame prepared by the call before.
  double threaded = 0;   ///< From two frames, on all the threads, in wall time.
  double opencv = 0;
  double dis_fast = 0;  ///< OpenCV's Dense Inverse Search, a different method, with two of its presets.
  double dis_medium = 0;
  flow::Agreement agreement;  ///< With OpenCV's Farnebäck, on the worst pair.
};

/// Times flow against OpenCV at each size, with both sets of settings, on the best instruction set and also on AVX2
/// where that is not the best. The pairs are both consecutive frames and frames a second apart.
/// OpenCV must have been kept to the calling thread, with cv::setNumThreads(0).
std::vector<FlowTiming> bench_flow(const FlowBenchOptions& options, const Progress& progress = no_progress);

}  // namespace stillwatch::pipeline
