#include "stillwatch/track/box_filter.h"

#include <opencv2/core.hpp>

#include "support.h"

namespace stillwatch::track {
namespace {

/// Something that comes nearer: it moves 40 px a second and grows by a third.
Box approaching(float time) {
  const float growth = std::exp(0.3F * time);
  return Box::around({100 + 40 * time, 80}, 30 * growth, 20 * growth);
}

TEST(BoxFilter, LearnsVelocityAndGrowthFromNoisySteps) {
  const Parameters parameters;
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    cv::RNG random(seed);
    BoxFilter filter(approaching(0));
    for (int look = 1; look <= 10; ++look) {
      const Box found = approaching(0.2F * look).moved(random.uniform(-0.5F, 0.5F), random.uniform(-0.5F, 0.5F));
      filter.step(approaching(0.2F * (look - 1)), found, 0.2F, parameters.step_noise, parameters);
      if (look % 4 == 0) filter.correct(approaching(0.2F * look), parameters.detection_noise);
    }
    EXPECT_NEAR(filter.velocity().x, 40, 4) << seed;
    EXPECT_GT(iou(filter.expected(0.4F), approaching(2.4F)), 0.85) << seed;
  }
}

TEST(BoxFilter, CoastsWithoutGrowingAndStaysOnceStopped) {
  const Parameters parameters;
  BoxFilter filter(approaching(0));
  filter.step(approaching(0), approaching(0.5F), 0.5F, parameters.step_noise, parameters);
  const Box before = filter.box();
  filter.coast(1, parameters);
  EXPECT_NEAR(filter.box().left, before.left + 40, 1);
  EXPECT_FLOAT_EQ(filter.box().width, before.width);
  filter.stop();
  EXPECT_EQ(filter.expected(5), filter.box());
}

}  // namespace
}  // namespace stillwatch::track
