#include "stillwatch/events/health.h"

#include <functional>
#include <opencv2/core.hpp>

#include "stillwatch/synthetic/yard.h"
#include "support.h"

namespace stillwatch::events {
namespace {

using ::testing::ElementsAre;

const synthetic::Yard& yard() {
  static const synthetic::Yard rendered({.size = {320, 180}, .frame_rate = 1, .seconds = 30});
  return rendered;
}

/// The changes in half a minute of the yard, as `alter` leaves it from second 5 on.
std::vector<std::string> verdicts(const std::function<cv::Mat(const cv::Mat&, int)>& alter) {
  Health health(10);
  std::vector<std::string> changes;
  Kind status = Kind::online;
  for (int second = 0; second < yard().frames(); ++second) {
    const cv::Mat pixels = second < 5 ? yard().render(second) : alter(yard().render(second), second);
    const Health::Verdict verdict = health.look({second, 1.0 * second, image::picture_of(pixels)}, {});
    if (std::exchange(status, verdict.status) != verdict.status) changes.emplace_back(name_of(status));
    if (verdict.moved) changes.emplace_back("moved");
  }
  return changes;
}

TEST(Health, TrafficAndChangesOfLightAreNoTrouble) {
  EXPECT_THAT(verdicts([](const cv::Mat& rgb, int) -> cv::Mat { return rgb * 0.6; }), ElementsAre());
}

TEST(Health, AFrozenPictureIsReportedUntilItMovesAgain) {
  EXPECT_THAT(verdicts([](const cv::Mat& rgb, int second) { return second < 25 ? yard().render(4) : rgb; }),
              ElementsAre("frozen", "online"));
}

TEST(Health, ACoveredLensIsBlindAndNotMovedThoughItsClockShows) {
  const auto covered = [](const cv::Mat& rgb, int second) {
    if (second >= 20) return rgb;
    cv::Mat dark(rgb.size(), CV_8UC3);
    cv::RNG(second).fill(dark, cv::RNG::NORMAL, cv::Scalar::all(20), cv::Scalar::all(4));
    cv::RNG(second).fill(dark(cv::Rect(4, 4, 100, 10)), cv::RNG::UNIFORM, 0, 255);
    return dark;
  };
  EXPECT_THAT(verdicts(covered), ElementsAre("blind", "online"));
}

TEST(Health, AnObjectOnPlainGroundEndsBlindnessAtOnce) {
  Health health(0);
  cv::Mat snow(180, 320, CV_8UC3, cv::Scalar::all(200));
  for (int second = 0; second < 5; ++second) health.look({second, 1.0 * second, image::picture_of(snow)}, {});
  const std::vector<Object> found = {{.box = {100, 80, 30, 20}, .source = Source::motion}};
  EXPECT_EQ(health.look({5, 4.2, image::picture_of(snow)}, found).status, Kind::blind);
  snow(cv::Rect(100, 80, 30, 20)) = cv::Scalar::all(60);
  EXPECT_EQ(health.look({6, 4.4, image::picture_of(snow)}, found).status, Kind::online);
}

TEST(Health, ASpotOnAPlainSkyIsSeenAndOneInNoiseIsNot) {
  for (const double noise : {0, 12}) {
    Health health(0);
    Kind status = Kind::online;
    for (int second = 0; second < 6; ++second) {
      cv::Mat sky(720, 1280, CV_8UC1);
      cv::RNG(second + 1).fill(sky, cv::RNG::NORMAL, 90, noise);
      sky(cv::Rect(603, 303, 3, 2)) = 130;
      cv::merge(std::vector{sky, sky, sky}, sky);
      status = health.look({second, 1.0 * second, image::picture_of(sky)}, {{.box = {599, 298, 12, 12}}}).status;
    }
    EXPECT_EQ(status, noise == 0 ? Kind::online : Kind::blind);
  }
}

TEST(Health, ACameraThatIsTurnedALittleIsMovedOnce) {
  const auto turned = [](const cv::Mat& rgb, int) {
    cv::Mat shifted;
    cv::copyMakeBorder(rgb(cv::Rect(20, 10, 300, 170)), shifted, 0, 10, 0, 20, cv::BORDER_REFLECT);
    return shifted;
  };
  EXPECT_THAT(verdicts(turned), ElementsAre("moved"));
}

}  // namespace
}  // namespace stillwatch::events
