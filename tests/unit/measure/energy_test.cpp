#include "stillwatch/measure/energy.h"

#include "stillwatch/measure/energy_counter.h"
#include "support.h"

namespace stillwatch::measure {
namespace {

double edp_in_millijoule_milliseconds(double ms, double millijoules) {
  return *energy_delay_product(millijoules / 1e3, ms / 1e3) * 1e3;
}

TEST(Energy, ReductionRatioIsThePapers) {
  EXPECT_NEAR(
      *reduction_ratio(edp_in_millijoule_milliseconds(68.14, 8.39), edp_in_millijoule_milliseconds(30.90, 2.03)), 9.1,
      0.02);
  EXPECT_NEAR(edp_in_millijoule_milliseconds(94.25, 16.72), 1575.9, 0.05);
}

TEST(Energy, EctiIsThePapers) {
  EXPECT_NEAR(*ecti(10.63 * (97 * 60 + 44), 360, 0.9893, 0.7), 48.097e-6, 1e-9);
  EXPECT_NEAR(*ecti(10.59 * (117 * 60 + 27), 330, 0.9279, 0.7), 62.817e-6, 1e-9);
  EXPECT_EQ(ecti(1000, 360, 0.69, 0.7), std::nullopt);
}

TEST(Energy, LifespanByThePaperAndByTheRule) {
  EXPECT_NEAR(lifespan_factor(24.36, 10).paper, 4.872, 1e-3);
  EXPECT_NEAR(lifespan_factor(24.36, 15).paper, 3.248, 1e-3);
  EXPECT_NEAR(lifespan_factor(24.36, 10).rule, 5.41, 0.005);
  EXPECT_NEAR(lifespan_factor(24.36, 15).rule, 3.08, 0.005);
  EXPECT_EQ(lifespan_factor(0, 10).rule, 1);
}

TEST(Energy, TheUnknownStaysUnknown) {
  EXPECT_EQ(energy_delay_product(std::nullopt, 1), std::nullopt);
  EXPECT_EQ(reduction_ratio(std::nullopt, 1), std::nullopt);
  EXPECT_EQ(reduction_ratio(1, 0), std::nullopt);
  EXPECT_EQ(ecti(std::nullopt, 10, 1, 0.7), std::nullopt);
}

TEST(EnergyCounter, IntegratesPowerAcrossAMissedReading) {
  EnergyCounter counter(Rail::Unit::watts, 0);
  counter.add(0, 10, true);
  const int gaps = counter.count().gaps;
  counter.add(0.1, std::nullopt, false);
  counter.add(0.2, 20, false);
  EXPECT_DOUBLE_EQ(counter.count().joules, 3);
  EXPECT_EQ(counter.count().gaps, gaps);
  counter.add(1, std::nullopt, false);
  counter.add(2, 20, false);
  EXPECT_DOUBLE_EQ(counter.count().joules, 3);
  EXPECT_GT(counter.count().gaps, gaps);
}

TEST(EnergyCounter, TellsAWrapFromAReset) {
  EnergyCounter counter(Rail::Unit::joules, 262'144);
  counter.add(0, 262'140, true);
  const int gaps = counter.count().gaps;
  counter.add(0.1, 6, false);
  EXPECT_EQ(counter.count().joules, 10);
  EXPECT_EQ(counter.count().gaps, gaps);
  counter.add(0.2, 1, false);
  EXPECT_EQ(counter.count().joules, 10);
  EXPECT_GT(counter.count().gaps, gaps);
}

}  // namespace
}  // namespace stillwatch::measure
