#include <gmock/gmock.h>

#include <opencv2/core.hpp>

#include "stillwatch/image/masked_picture.h"
#include "stillwatch/service/teaching/variety.h"

namespace stillwatch::service {
namespace {

Sketch grey(int level, float doubt = 1) { return {cv::Mat(4, 4, CV_8UC3, cv::Scalar::all(level)), doubt}; }

TEST(Variety, AnUnusualFrameDisplacesOneOfTwoAlike) {
  const std::vector waiting = {grey(10), grey(100), grey(102), grey(160)};
  EXPECT_THAT(displaced_by(grey(240), waiting, {}), testing::Optional(testing::AnyOf(1U, 2U)));
  EXPECT_EQ(displaced_by(grey(11), waiting, {}), std::nullopt);
  EXPECT_EQ(displaced_by(grey(240), waiting, std::vector{grey(239)}), std::nullopt);
}

TEST(Variety, DoubtKeepsAFrameThatIsNotUnusual) {
  const std::vector waiting = {grey(10, 0), grey(30, 0), grey(50, 0)};
  EXPECT_EQ(displaced_by(grey(60, 0), waiting, {}), std::nullopt);
  EXPECT_NE(displaced_by(grey(60, 0.5F), waiting, {}), std::nullopt);
}

TEST(Variety, OffersWhatIsLeastLikeTheLabelledFirst) {
  const std::vector waiting = {grey(12), grey(200), grey(198), grey(100)};
  EXPECT_THAT(varied_order(waiting, std::vector{grey(11)}), testing::ElementsAre(1, 3, 2, 0));
}

TEST(MaskedPicture, IsBlackUnderTheMaskInAnyPartAndLeavesTheOriginal) {
  const image::Frame frame{.picture = image::picture_of(cv::Mat(100, 200, CV_8UC3, cv::Scalar::all(200)))};
  const auto picture = masked(frame, {Region{{{0.5F, 0}, {1, 0}, {1, 1}, {0.5F, 1}}}}).picture;
  const cv::Mat part = picture->rgb_part({80, 40, 40, 20}, {80, 40}).reshape(1);
  EXPECT_EQ(cv::countNonZero(part.colRange(3 * 40, 3 * 80)), 0);
  EXPECT_EQ(cv::mean(part.colRange(0, 3 * 36))[0], 200);
  EXPECT_EQ(cv::countNonZero(picture->grey({200, 100}).colRange(100, 200)), 0);
  EXPECT_EQ(cv::countNonZero(picture->rgb().reshape(1).colRange(300, 600)), 0);
  EXPECT_EQ(cv::mean(frame.picture->rgb())[0], 200);
}

}  // namespace
}  // namespace stillwatch::service
