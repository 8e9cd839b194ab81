// Whole-method tests on the rendered yard, with a detector that reads colours in place of a network.
#include "stillwatch/locate/tracking_method.h"

#include <opencv2/imgproc.hpp>
#include <set>

#include "drum_detector.h"
#include "stillwatch/measure/box_score.h"
#include "stillwatch/synthetic/yard.h"
#include "support.h"

namespace stillwatch::locate {
namespace {

using synthetic::Actor;
using synthetic::Kind;
using synthetic::Yard;

constexpr Size kSmall{320, 180};

using Disturbance = std::function<void(cv::Mat& rgb, double time)>;

struct Watched {
  std::vector<Located> results;
  std::set<int> tracks;
  std::set<std::optional<std::string>> labels;
  measure::BoxScore score;
};

Watched watch(synthetic::YardOptions scene, const std::shared_ptr<const detect::Detector>& detector = nullptr,
              const Disturbance& disturb = {}, const TrackingOptions& options = {}) {
  scene.frame_rate = 5;
  const Yard yard(scene);
  ThreadPool pool;
  StageTimes times;
  TrackingMethod method(options, {}, {detector, pool, times});
  Watched watched;
  measure::BoxTruth truth{{"car"}, {}};
  for (int frame = 0; frame < yard.frames(); ++frame) {
    cv::Mat pixels = yard.render(frame);
    if (disturb) disturb(pixels, yard.time_of(frame));
    const std::vector<Object> objects = method.look({frame, yard.time_of(frame), image::picture_of(pixels)});
    watched.results.push_back({.frame = frame, .objects = objects});
    for (const Object& object : objects) {
      watched.tracks.insert(*object.track);
      watched.labels.insert(object.label);
    }
    for (const auto& [actor, box] : yard.truth(frame)) truth.frames[frame].push_back({box, actor});
  }
  watched.score = measure::score_boxes(watched.results, truth);
  return watched;
}

Actor parks_and_leaves(Kind kind, double leaves_at) {
  return {kind,
          0.2F,
          0,
          1,
          {{0.5, {-0.1F, 0.4F}}, {4, {0.5F, 0.4F}}, {leaves_at, {0.5F, 0.4F}}, {leaves_at + 3, {1.1F, 0.4F}}}};
}

TEST(Tracking, FollowsEachUnnamedObjectThroughStopsAndCrossings) {
  for (const uint64_t seed : {1, 2, 3}) {
    const Watched watched = watch({.size = {480, 270}, .seed = seed});
    EXPECT_GE(watched.score.strict(), 90) << seed;
    EXPECT_GE(watched.score.precision(), 90) << seed;
    EXPECT_EQ(watched.tracks.size(), 5) << seed;
  }
}

TEST(Tracking, SomethingParkedStaysOneTrackCostsNoCallsAndIsGoneWhenItLeaves) {
  const auto brief = std::make_shared<DrumDetector>();
  watch({.size = kSmall, .seconds = 16, .actors = {parks_and_leaves(Kind::drum, 10)}}, brief);
  const auto long_stay = std::make_shared<DrumDetector>();
  const Watched watched =
      watch({.size = kSmall, .seconds = 66, .actors = {parks_and_leaves(Kind::drum, 60)}}, long_stay);
  EXPECT_EQ(watched.tracks.size(), 1);
  EXPECT_EQ(watched.results[200].objects.at(0).label, "car");
  EXPECT_GE(watched.score.f1(), 97);
  EXPECT_THAT(watched.results.back().objects, testing::IsEmpty());
  EXPECT_LE(long_stay->calls, brief->calls + 1);
}

TEST(Tracking, AParkedObjectOutlastsALargerOnePassingInFront) {
  const Actor lorry{Kind::cart, 0.7F, 0, 1, {{7, {1.3F, 0.45F}}, {13, {-0.3F, 0.45F}}}};
  for (const auto& detector : {std::shared_ptr<DrumDetector>(), std::make_shared<DrumDetector>()}) {
    const Watched watched =
        watch({.size = kSmall, .seconds = 18, .actors = {parks_and_leaves(Kind::drum, 30), lorry}}, detector);
    ASSERT_EQ(watched.results.back().objects.size(), 1);
    EXPECT_EQ(watched.results.back().objects[0].track, watched.results[30].objects.at(0).track);
  }
}

TEST(Tracking, SomethingThatVanishesIsNoLongerReported) {
  const Actor vanishes{Kind::wedge, 0.2F, 0, 1, {{0.5, {-0.1F, 0.4F}}, {4, {0.5F, 0.4F}}, {9, {0.5F, 0.4F}}}};
  const Watched watched = watch({.size = kSmall, .seconds = 14, .actors = {vanishes}});
  EXPECT_EQ(watched.results[44].objects.size(), 1);
  for (size_t frame = 48; frame < watched.results.size(); ++frame)
    EXPECT_THAT(watched.results[frame].objects, testing::IsEmpty());
}

TEST(Tracking, FaintSightingsInUnchangedSceneryAreNoArrivals) {
  /// In each close look it also sees a person, just left of the drum.
  struct Fanciful : DrumDetector {
    std::vector<Object> detect(const cv::Mat& rgb, float min_score) const override {
      std::vector<Object> objects = DrumDetector::detect(rgb, min_score);
      if (!objects.empty()) {
        const Box drum = objects[0].box;
        objects.push_back({{drum.left - 20, drum.top - 20, 12, 16}, Source::network, "person", 0.7F});
      }
      return objects;
    }
  };
  const Actor passes{Kind::drum, 0.2F, 0, 1, {{6, {-0.1F, 0.4F}}, {13, {1.1F, 0.4F}}}};
  const Watched watched = watch({.size = kSmall, .seconds = 14, .actors = {passes}}, std::make_shared<Fanciful>());
  EXPECT_EQ(watched.tracks.size(), 1);
}

TEST(Tracking, LookAlikesThatMeetHeadOnKeepTheirIds) {
  for (const float apart : {0.0F, 0.02F, 0.04F}) {
    const Actor eastward{Kind::drum, 0.15F, 0, 1, {{0.5, {-0.1F, 0.4F}}, {8, {1.1F, 0.4F}}}};
    const Actor westward{Kind::drum, 0.15F, 0, 1, {{0.5, {1.1F, 0.4F + apart}}, {8, {-0.1F, 0.4F + apart}}}};
    const Watched watched = watch({.size = kSmall, .seconds = 7, .actors = {eastward, westward}});
    const auto westmost = [&](int frame, bool reversed) {
      const auto left = [&](const Object& object) { return reversed ? -object.box.left : object.box.left; };
      return std::ranges::min(watched.results[frame].objects, {}, left).track;
    };
    ASSERT_EQ(watched.results[12].objects.size(), 2) << apart;
    ASSERT_EQ(watched.results[32].objects.size(), 2) << apart;
    EXPECT_EQ(westmost(12, false), westmost(32, true)) << apart;
    EXPECT_EQ(westmost(12, true), westmost(32, false)) << apart;
  }
}

TEST(Tracking, KeepsAnIdBehindAPillar) {
  const auto pillar = [](cv::Mat& rgb, double) { rgb.colRange(140, 185) = cv::Scalar(70, 70, 75); };
  const Actor passes{Kind::wedge, 0.2F, 0, 1, {{0.5, {-0.1F, 0.4F}}, {7, {1.1F, 0.4F}}}};
  EXPECT_EQ(watch({.size = kSmall, .seconds = 8, .actors = {passes}}, nullptr, pillar).tracks.size(), 1);
}

TEST(Tracking, ZoomsInOnWhatIsTooSmallToNameInTheWholePicture) {
  const Actor tiny{Kind::drum, 0.018F, 0, 1, {{0.5, {-0.01F, 0.4F}}, {5, {0.2F, 0.4F}}}};
  const Watched watched =
      watch({.size = {1920, 1080}, .seconds = 4, .actors = {tiny}}, std::make_shared<DrumDetector>());
  EXPECT_EQ(watched.results.back().objects.at(0).label, "car");
}

TEST(Tracking, SpendsLessOnASmallerBudget) {
  const auto spent = [](double budget) {
    const auto detector = std::make_shared<DrumDetector>();
    watch({.size = kSmall}, detector, {}, {.budget = budget});
    return detector->pixels;
  };
  EXPECT_LT(spent(0.02), spent(0.5) / 2);
}

/// Things that change the picture and are no objects.
std::map<std::string, Disturbance> nuisances() {
  const auto random_at = [](double time) { return cv::RNG(1 + 7919 * static_cast<uint64_t>(std::lround(time * 100))); };
  return {{"flicker", [=](cv::Mat& rgb, double t) { rgb *= random_at(t).uniform(0.75, 1.2); }},
          {"a lamp",
           [](cv::Mat& rgb, double t) { rgb(cv::Rect(60, 40, 90, 70)) *= static_cast<int>(t) % 2 == 0 ? 1.0 : 1.5; }},
          {"night mode",
           [](cv::Mat& rgb, double t) { cv::addWeighted(rgb, t < 4 ? 1 : -0.8, rgb, 0, t < 4 ? 0 : 250, rgb); }},
          {"a cloud's shadow",
           [](cv::Mat& rgb, double t) {
             cv::Mat shade(rgb.size(), CV_8UC3, cv::Scalar::all(255));
             cv::circle(shade, {static_cast<int>(45 * t) - 50, 90}, 45, cv::Scalar::all(160), cv::FILLED);
             cv::blur(shade, shade, {7, 7});
             cv::multiply(rgb, shade, rgb, 1.0 / 255);
           }},
          {"rain",
           [=](cv::Mat& rgb, double t) {
             cv::RNG random = random_at(t);
             for (int i = 0; i < 80; ++i) {
               const cv::Point top(random.uniform(0, rgb.cols), random.uniform(0, rgb.rows));
               cv::line(rgb, top, top + cv::Point(3, 14), cv::Scalar::all(200), 1, cv::LINE_AA);
             }
           }},
          {"a swaying bush",
           [](cv::Mat& rgb, double t) {
             cv::RNG leaves(5);
             for (int i = 0; i < 60; ++i) {
               const cv::Point leaf(leaves.uniform(100, 200) + cvRound(5 * std::sin(2.5 * t + 0.02 * i)),
                                    leaves.uniform(40, 120));
               cv::circle(rgb, leaf, 4, cv::Scalar(30, leaves.uniform(60, 140), 30), cv::FILLED);
             }
           }},
          {"a shaking mount", [=](cv::Mat& rgb, double t) {
             cv::RNG random = random_at(t);
             const cv::Matx23f shift(1, 0, random.uniform(-3.0F, 3.0F), 0, 1, random.uniform(-3.0F, 3.0F));
             cv::warpAffine(rgb.clone(), rgb, shift, rgb.size(), cv::INTER_LINEAR, cv::BORDER_REFLECT);
           }}};
}

TEST(Tracking, NuisancesAreNotObjects) {
  for (const auto& [name, disturb] : nuisances()) {
    EXPECT_THAT(watch({.size = kSmall, .seconds = 10, .actors = {}}, nullptr, disturb).tracks, testing::IsEmpty())
        << name;
  }
}

TEST(Tracking, NuisancesHideNoObject) {
  for (const std::string name : {"flicker", "rain", "a shaking mount"}) {
    const Watched watched = watch({.size = kSmall, .seconds = 12, .actors = {parks_and_leaves(Kind::cart, 8)}}, nullptr,
                                  nuisances().at(name));
    EXPECT_GE(watched.score.f1(), 85) << name;
    EXPECT_EQ(watched.tracks.size(), 1) << name;
  }
}

}  // namespace
}  // namespace stillwatch::locate
