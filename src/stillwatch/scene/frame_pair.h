#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "stillwatch/config/field.h"
#include "stillwatch/core/sampling.h"
#include "stillwatch/image/picture.h"

namespace stillwatch::scene {

/// Frames a second. It is the paper's one in eight at 10 fps.
inline constexpr double kUsualRate = 1.25;

/// A frame to classify and, to show what moves, one from a moment before it.
struct FramePair {
  image::Frame frame;
  std::optional<image::Frame> earlier;
};

struct FramePairOptions {
  double rate = kUsualRate;
  bool motion = true;

  config::Fields fields();
  void check() const { config::check(*this); }
  /// What to ask a reader for. Frames that are only passed over are never converted.
  std::vector<double> read_rates() const;
};

/// Picks the pairs from one camera's frames.
class FramePairSampler {
 public:
  explicit FramePairSampler(const FramePairOptions& options, double start = 0);

  std::optional<FramePair> add(const image::Frame& frame);

 private:
  Sampler sampler_;
  bool motion_;
  std::deque<image::Frame> recent_;
};

}  // namespace stillwatch::scene
