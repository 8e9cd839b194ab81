// The tracker on drawn scenes, with the detector's answers given by the test.
#include "stillwatch/track/tracker.h"

#include <opencv2/imgproc.hpp>
#include <set>

#include "support.h"

namespace stillwatch::track {
namespace {

constexpr Size kSize{480, 270};
const cv::Scalar kWhite(220, 220, 220);

/// One look: what is drawn, and what the detector then says.
struct Stage {
  cv::Mat rgb;
  std::vector<Detection> detections;

  /// A box of blotches around one colour.
  void put(const Box& box, const cv::Scalar& colour, const std::string& label = "") {
    cv::Mat blotches(4, 6, CV_8U);
    cv::RNG(3).fill(blotches, cv::RNG::UNIFORM, 0, 50);
    cv::cvtColor(blotches, blotches, cv::COLOR_GRAY2RGB);
    const cv::Rect place(cvRound(box.left), cvRound(box.top), cvRound(box.width), cvRound(box.height));
    cv::resize(blotches + colour - cv::Scalar::all(25), blotches, place.size(), 0, 0, cv::INTER_NEAREST);
    const cv::Rect shown = place & cv::Rect({}, rgb.size());
    if (shown.empty()) return;
    blotches(shown - place.tl()).copyTo(rgb(shown));
    if (!label.empty()) detections.push_back({image::box_of(shown), label, 0.95F, 2});
  }
};

struct Seen {
  std::vector<std::vector<Object>> looks;
  std::set<int> ids;
};

Seen watch(double seconds, const std::function<void(Stage&, float time)>& draw, double rate = 5) {
  cv::Mat ground(kSize.height, kSize.width, CV_32F);
  cv::RNG(1).fill(ground, cv::RNG::NORMAL, 110, 70);
  cv::GaussianBlur(ground, ground, {}, 2);
  ground.convertTo(ground, CV_8U);
  ThreadPool pool(1);
  StageTimes times;
  Tracker tracker(kSize, 0, {}, pool, times);
  Seen seen;
  for (int look = 0; look < seconds * rate; ++look) {
    Stage stage;
    cv::cvtColor(ground, stage.rgb, cv::COLOR_GRAY2RGB);
    draw(stage, static_cast<float>(look / rate));
    tracker.advance({look, look / rate, image::picture_of(stage.rgb)});
    if (look == 0 || !stage.detections.empty())
      tracker.apply({.objects = stage.detections, .was_shown = [](const Track&) { return true; }});
    for (const Object& object : seen.looks.emplace_back(tracker.finish({}))) seen.ids.insert(*object.track);
  }
  return seen;
}

bool has_box_on(const std::vector<Object>& objects, const Box& box) {
  return std::ranges::any_of(objects, [&](const Object& object) { return iou(object.box, box) > 0.6F; });
}

TEST(Tracker, FollowsWhatMovesFurtherThanItsLengthBetweenLooks) {
  for (const double rate : {1, 5}) {
    const auto car = [&](float time) { return Box{-40 + 85 * static_cast<float>(time * rate - 2), 150, 56, 30}; };
    const Seen seen = watch(10 / rate, [&](Stage& stage, float time) { stage.put(car(time), kWhite); }, rate);
    EXPECT_EQ(seen.ids.size(), 1) << rate;
    EXPECT_TRUE(has_box_on(seen.looks[7], car(7 / rate))) << rate;
  }
}

TEST(Tracker, LeavesALongShadowOutOfTheBox) {
  const auto car = [](float time) { return Box{-60 + 100 * time, 90, 56, 30}; };
  const Seen seen = watch(5, [&](Stage& stage, float time) {
    if (const cv::Rect shade = image::rect_of({car(time).left, 120, 56, 60}, kSize); !shade.empty())
      stage.rgb(shade) *= 0.6;
    stage.put(car(time), kWhite);
  });
  EXPECT_EQ(seen.ids.size(), 1);
  EXPECT_TRUE(has_box_on(seen.looks[15], car(3)));
}

TEST(Tracker, FindsWhatDiffersFromTheGroundOnlyInColour) {
  const auto cart = [](float time) { return Box{-60 + 80 * time, 90, 50, 30}; };
  const Seen seen = watch(5, [&](Stage& stage, float time) {
    if (const cv::Rect place = image::rect_of(cart(time), kSize); !place.empty())
      stage.rgb(place) = cv::Scalar(190, 72, 95);
  });
  EXPECT_EQ(seen.ids.size(), 1);
  EXPECT_TRUE(has_box_on(seen.looks[15], cart(3)));
}

TEST(Tracker, FindsASmallThingThatPassesBeforeALargeNamedOne) {
  const auto tug = [](float time) { return Box{-40 + 50 * time, 150, 36, 22}; };
  const Seen seen = watch(6, [&](Stage& stage, float time) {
    stage.put({20, 40, 400, 170}, {60, 60, 90}, "airplane");
    stage.put(tug(time), kWhite);
  });
  EXPECT_TRUE(has_box_on(seen.looks.back(), tug(5.8F)));
  EXPECT_EQ(seen.ids.size(), 2);
}

TEST(Tracker, ABagBecomesATrackOnlyOnceItIsPutDownAndLeft) {
  const auto walked = [](float time) { return -30 + 50 * (time - std::clamp(time - 4, 0.0F, 1.0F)); };
  const auto bag = [&](float time) { return Box{walked(std::min(time, 4.0F)) - 18, 150, 20, 20}; };
  const Seen seen = watch(11, [&](Stage& stage, float time) {
    stage.put(bag(time), {200, 40, 40});
    stage.put({walked(time), 100, 26, 70}, {40, 40, 200}, "person");
  });
  EXPECT_EQ(seen.looks[19].size(), 1);
  EXPECT_TRUE(has_box_on(seen.looks[50], bag(10)));
  EXPECT_EQ(seen.ids.size(), 2);
}

TEST(Tracker, ThePlaceThatSomethingHasLeftIsNoObject) {
  const Seen seen = watch(
      12, [](Stage& stage, float time) { stage.put({200 + 80 * std::max(time - 2, 0.0F), 100, 50, 30}, kWhite); });
  EXPECT_EQ(seen.ids.size(), 1);
  EXPECT_THAT(seen.looks.back(), testing::IsEmpty());
}

TEST(Tracker, ARiderIsOneObjectWithTheBicycleAlsoWhileItWaits) {
  const Seen seen = watch(8, [](Stage& stage, float time) {
    const float ridden = 90 * (time - std::clamp(time - 3, 0.0F, 3.0F));
    stage.put({-70 + ridden, 160, 66, 40}, {200, 40, 40}, "bicycle");
    stage.put({-49 + ridden, 125, 24, 60}, {40, 40, 200}, "person");
  });
  for (size_t look = 8; look < seen.looks.size(); ++look) {
    ASSERT_EQ(seen.looks[look].size(), 1) << look;
    EXPECT_EQ(seen.looks[look][0].label, "bicycle");
  }
}

TEST(Tracker, AFewCloseViewsOutvoteManyDistantOnes) {
  const Seen seen = watch(5, [](Stage& stage, float time) {
    const float growth = std::exp(0.4F * time);
    stage.put(Box::around({60 + 60 * time, 130}, 20 * growth, 14 * growth), kWhite, time < 3.5F ? "truck" : "car");
  });
  ASSERT_EQ(seen.looks.back().size(), 1);
  EXPECT_EQ(seen.looks.back()[0].label, "car");
}

TEST(Tracker, FindsASpotThatCreepsOverTheSkyAndNotOneThatBlinks) {
  const Seen seen = watch(12, [](Stage& stage, float time) {
    stage.rgb.rowRange(0, 120) = cv::Scalar::all(90);
    stage.rgb(cv::Rect(100 + cvRound(time), 60, 3, 2)) = cv::Scalar::all(130);
    if (static_cast<int>(time / 3) % 2 == 1) stage.rgb(cv::Rect(300, 60, 3, 2)) = cv::Scalar::all(130);
  });
  EXPECT_EQ(seen.ids.size(), 1);
  ASSERT_EQ(seen.looks.back().size(), 1);
  EXPECT_TRUE(seen.looks.back()[0].box.contains({113, 61}));
}

}  // namespace
}  // namespace stillwatch::track
