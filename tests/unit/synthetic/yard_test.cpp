#include "stillwatch/synthetic/yard.h"

#include <opencv2/core.hpp>

#include "support.h"

namespace stillwatch::synthetic {
namespace {

TEST(Yard, HasTheSameNoiseInEveryChannel) {
  const auto frame = [](float noise) { return Yard({.size = {160, 90}, .noise = noise, .actors = {}}).render(0); };
  cv::Mat noise;
  cv::subtract(frame(3), frame(0), noise, cv::noArray(), CV_32F);
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(noise, mean, deviation);
  for (int channel = 0; channel < 3; ++channel) {
    EXPECT_NEAR(mean[channel], 0, 0.2);
    EXPECT_NEAR(deviation[channel], 3, 0.2);
  }
}

}  // namespace
}  // namespace stillwatch::synthetic
