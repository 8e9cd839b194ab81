#include "stillwatch/scene/motion.h"

#include <array>
#include <cmath>
#include <span>

#include "stillwatch/flow/farneback.h"

namespace stillwatch::scene {
namespace {

constexpr int kGrid = 8;
constexpr int kSpeeds = 6;  // Octaves, from one pixel a second.
// Flow on bare road is noise, so only pixels that changed by more than this many grey levels count.
constexpr int kLeastChange = 6;

}  // namespace

std::vector<float> describe_motion(const cv::Mat& earlier, const cv::Mat& later, double seconds_apart) {
  thread_local flow::Farneback farneback({.levels = 1, .winsize = 9, .iterations = 2});
  ThreadPool this_thread;
  const flow::Field& field = farneback.compute(flow::view_of(earlier), flow::view_of(later), this_thread);

  const auto octaves_per_gap = static_cast<float>(std::log2(seconds_apart));
  std::vector<float> counts(size_t{kGrid} * kGrid * kSpeeds);
  std::array<int, kMotionSize.width> changed{};
  for (int y = 0; y < kMotionSize.height; ++y) {
    // Listing the changed pixels first spares a branch that could not be predicted.
    const uint8_t* before = earlier.ptr(y);
    const uint8_t* after = later.ptr(y);
    size_t count = 0;
    for (int x = 0; x < kMotionSize.width; ++x) {
      changed[count] = x;
      count += static_cast<size_t>(std::abs(before[x] - after[x]) > kLeastChange);
    }
    for (const int x : std::span(changed).first(count)) {
      const float u = field.u[field.index(x, y)];
      const float v = field.v[field.index(x, y)];
      const float octave = std::min(std::log2(u * u + v * v) / 2 - octaves_per_gap, kSpeeds - 1.0F);
      if (!(octave > -1)) continue;
      // A speed is shared between the two bins beside it, so that the histogram changes smoothly.
      float* cell = counts.data() + (y * kGrid / kMotionSize.height * kGrid + x * kGrid / kMotionSize.width) * kSpeeds;
      const int upper = cvCeil(octave);
      cell[upper] += 1 - (upper - octave);
      if (upper > 0) cell[upper - 1] += upper - octave;
    }
  }
  for (float& count : counts) count = std::sqrt(count);
  return counts;
}

}  // namespace stillwatch::scene
