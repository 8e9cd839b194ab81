#include "stillwatch/track/appearance.h"

#include <cmath>
#include <opencv2/core.hpp>

namespace stillwatch::track {

float Appearance::distance_to(const Appearance& other) const {
  // Brightness varies with the light and the angle; colour much less.
  constexpr std::array<float, 3> kPlainlyOther = {45, 12, 12};
  float sum = 0;
  for (size_t i = 0; i < colours.size(); ++i)
    sum += std::pow((colours[i] - other.colours[i]) / kPlainlyOther[i % 3], 2.0F);
  return std::min(std::sqrt(sum / 3), 1.0F);
}

void Appearance::move_towards(const Appearance& other, float share) {
  for (size_t i = 0; i < colours.size(); ++i) colours[i] = std::lerp(colours[i], other.colours[i], share);
}

Appearance appearance_in(const Motion& motion, const Box& box) {
  constexpr int kAcross = 8;
  const Box inner = intersection(box.grown(-0.15F * box.width, -0.08F * box.height), Box::covering(motion.size()));
  Appearance appearance;
  for (int band = 0; band < 3 && !inner.empty(); ++band) {
    cv::Vec3f sum;
    float weights = 0;
    for (int i = 0; i < kAcross * kAcross; ++i) {
      const int row = band * kAcross + i / kAcross;
      const int x =
          std::min(cvFloor(inner.left + inner.width * (i % kAcross + 0.5F) / kAcross), motion.size().width - 1);
      const int y =
          std::min(cvFloor(inner.top + inner.height * (row + 0.5F) / (3 * kAcross)), motion.size().height - 1);
      const float weight = motion.foreground.at<uint8_t>(y, x) != 0 ? 1 : 0.05F;
      sum += weight * cv::Vec3f(motion.grey().at<uint8_t>(y, x), motion.planes[1].at<uint8_t>(y / 2, x / 2),
                                motion.planes[2].at<uint8_t>(y / 2, x / 2));
      weights += weight;
    }
    for (int channel = 0; channel < 3; ++channel) appearance.colours[3 * band + channel] = sum[channel] / weights;
  }
  return appearance;
}

}  // namespace stillwatch::track
