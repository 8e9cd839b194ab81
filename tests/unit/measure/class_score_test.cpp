#include "stillwatch/measure/class_score.h"

#include "support.h"

namespace stillwatch::measure {
namespace {

TEST(ClassScore, CountsByClassAndKeepsUnknownApart) {
  ClassScore score;
  for (int i = 0; i < 3; ++i) score.add("clear", "clear", 0.75);
  score.add("clear", "jam", 0.75);
  score.add("jam", "unknown", 0);
  EXPECT_DOUBLE_EQ(score.accuracy(), 0.6);
  EXPECT_DOUBLE_EQ(score.balanced_accuracy(), 0.375);
  EXPECT_DOUBLE_EQ(score.calibration_error(), 0);
  EXPECT_EQ(score.confusion().at("jam"), (std::map<std::string, int>{{"clear", 0}, {"jam", 0}, {"unknown", 1}}));
}

TEST(ChangeScore, TellsFalseChangesFromLateOnes) {
  const std::string truth = "aaaabbbbaab";
  const std::string given = "abaaaabbbbb";
  std::vector<TimedAnswer> answers(truth.size());
  for (size_t i = 0; i < truth.size(); ++i) answers[i] = {0.5 * i, {truth[i]}, {given[i]}};
  const ChangeScore score = score_changes(answers);
  EXPECT_EQ(score.true_changes, 3);
  EXPECT_EQ(score.false_changes, 1);
  EXPECT_THAT(score.delays, testing::ElementsAre(1.0, 0.0));
}

}  // namespace
}  // namespace stillwatch::measure
