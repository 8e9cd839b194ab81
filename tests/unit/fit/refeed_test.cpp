#include "stillwatch/fit/refeed.h"

#include "stillwatch/fit/folds.h"
#include "support.h"

namespace stillwatch::fit {
namespace {

using enum Refeed::Outcome;
using testing::ElementsAre;

Refeed::Outcome outcome_of(double score, Trial trial) {
  return refeed(score, 0.7, [&] { return trial; }).outcome;
}

TEST(Refeed, RetrainsOnlyUnderTheQualityAndKeepsTheBetterModel) {
  EXPECT_EQ(refeed(0.7, 0.7, []() -> Trial { throw Error("retrained"); }).outcome, not_needed);
  EXPECT_EQ(outcome_of(0.4, {{0.4, 0.9, 50}, {0.9, 0.88, 400}}), replaced);
  EXPECT_EQ(outcome_of(0.4, {{0.4, 0.9, 50}, {}}), replaced);
  EXPECT_EQ(outcome_of(0.4, {{0.4, 0.3, 50}, {0.9, 0.9, 400}}), kept);
  EXPECT_EQ(outcome_of(0.0, {{0.0, 0.6, 50}, {0.9, 0.5, 400}}), kept) << "it forgot";
}

TEST(Replay, KeepsARareClassWholeAndSpreadsOverTheRest) {
  const std::vector labels{0, 0, 0, 1, 0, 0, 0, 0, 0, 0};
  EXPECT_THAT(choose_replay(labels, 4), ElementsAre(2, 3, 6, 9));
  EXPECT_EQ(choose_replay(labels, 100).size(), labels.size());
}

TEST(Folds, KeepGroupsWholeAndSpreadEachClass) {
  const std::vector labels{0, 0, 0, 0, 0, 1, 1, 1};
  const std::vector groups{7, 8, 9, 7, 3, 4, 5, 5};
  EXPECT_THAT(assign_folds(labels, groups, 2), ElementsAre(0, 0, 1, 0, 1, 0, 1, 1));
}

}  // namespace
}  // namespace stillwatch::fit
