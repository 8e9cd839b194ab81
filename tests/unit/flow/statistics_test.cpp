#include "stillwatch/flow/statistics.h"

#include "support.h"

namespace stillwatch::flow {
namespace {

TEST(FlowStatistics, APixelMovesByEitherComponent) {
  const Statistics statistics = statistics_of({2, 2, {3, 0.6F, 0, 0}, {-4, 0.6F, 0.7F, 0}});
  EXPECT_NEAR(statistics.mean_u, 0.9, 1e-6);
  EXPECT_NEAR(statistics.mean_v, -0.675, 1e-6);
  EXPECT_NEAR(statistics.mean_speed, (5 + 0.848528 + 0.7) / 4, 1e-6);
  EXPECT_EQ(statistics.max_speed, 5);
  EXPECT_EQ(statistics.moving, 0.5);
}

TEST(FlowStatistics, AgreementIsDistanceAndMask) {
  const Agreement agreement = agreement_of({2, 1, {0, 1}, {0, 0}}, {2, 1, {3, 2}, {4, 0}});
  EXPECT_EQ(agreement.endpoint_error, 3);
  EXPECT_EQ(agreement.same_mask, 0.5);
}

}  // namespace
}  // namespace stillwatch::flow
