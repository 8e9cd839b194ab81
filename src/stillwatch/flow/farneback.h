#pragma once

#include <memory>
#include <string>
#include <vector>

#include "stillwatch/core/thread_pool.h"
#include "stillwatch/flow/field.h"
#include "stillwatch/flow/options.h"

namespace stillwatch::flow {

/// The instruction sets that flow can use on this processor, such as "avx2", the best first.
std::vector<std::string> instruction_sets();

/// Farnebäck's dense optical flow, as cv::calcOpticalFlowFarneback computes it with no flags.
///
/// Keep one object for many calls: it recycles its buffers, also between frames of different sizes. It serves one
/// caller at a time. A result lasts until the next call, and does not depend on the number of threads.
class Farneback {
 public:
  /// An empty `instruction_set` means the best.
  explicit Farneback(const Options& options = {}, const std::string& instruction_set = {});
  ~Farneback();
  Farneback(Farneback&&) noexcept;
  Farneback& operator=(Farneback&&) noexcept;

  /// The flow between two frames of one size. It ends any sequence that next() was following.
  const Field& compute(GreyView previous, GreyView current, ThreadPool& pool);

  /// The flow from the frame of the call before to this one: what compute() gives, with each frame prepared only once.
  /// Null for the first frame, and for one whose size differs from the one before. The pixels need not outlast the
  /// call.
  const Field* next(GreyView frame, ThreadPool& pool);
  /// Makes the next frame a first frame.
  void restart();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace stillwatch::flow
