#include "stillwatch/scene/frame_pair.h"

#include <cmath>

#include "stillwatch/core/error.h"

namespace stillwatch::scene {
namespace {

// Seconds between the two frames. Across a longer gap, flow loses fast vehicles.
constexpr double kBestGap = 0.1;
constexpr double kLongestGap = 0.26;

}  // namespace

config::Fields FramePairOptions::fields() {
  return {{"rate", &rate, "Frames taken from each second of video", config::Range::above(0).below()},
          {"motion", &motion, "Go by appearance alone, also in video"}};
}

std::vector<double> FramePairOptions::read_rates() const {
  return motion ? std::vector{rate, 1 / kBestGap} : std::vector{rate};
}

FramePairSampler::FramePairSampler(const FramePairOptions& options, double start)
    : sampler_(options.rate, start), motion_(options.motion) {
  options.check();
}

std::optional<FramePair> FramePairSampler::add(const image::Frame& frame) {
  const auto misfit = [&](const image::Frame& other) { return std::abs(frame.time - other.time - kBestGap); };
  while (recent_.size() > 1 && misfit(recent_[1]) <= misfit(recent_[0])) recent_.pop_front();

  std::optional<FramePair> pair;
  if (sampler_.takes(frame.time)) {
    pair = {frame};
    const double gap = recent_.empty() ? 0 : frame.time - recent_.front().time;
    if (gap > 0 && gap <= kLongestGap && recent_.front().picture->size() == frame.picture->size()) {
      pair->earlier = recent_.front();
    }
  }
  if (motion_) recent_.push_back(frame);
  return pair;
}

}  // namespace stillwatch::scene
