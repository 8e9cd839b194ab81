// A camera's pipeline over a restart.
#include <format>

#include "drum_detector.h"
#include "stillwatch/pipeline/camera/camera_pipeline.h"
#include "stillwatch/pipeline/locator.h"
#include "support.h"

namespace stillwatch::pipeline {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

const cv::Scalar kBlue(20, 40, 230);
const cv::Scalar kTeal(60, 120, 140);
const cv::Scalar kOrange(240, 120, 20);

class Restart : public testing::Test {
 protected:
  struct Thing {
    int left;
    cv::Scalar colour;
  };

  Restart() {
    cv::Mat coarse(18, 32, CV_8U);
    cv::RNG(1).fill(coarse, cv::RNG::UNIFORM, 130, 190);
    cv::cvtColor(image::resized(coarse, {320, 180}), ground_, cv::COLOR_GRAY2RGB);
    options_.setup = {.name = "lot",
                      .layout = {.zones = {{"all", Region::from_numbers(std::array{0.F, 0.F, 1.F, 1.F})}},
                                 .lines = {{"gate", {0.5F, 0}, {0.5F, 1}, {"in", "out"}}}},
                      .rules = {{.name = "arrival"}, {.name = "long", .dwell = 6}}};
    start();
  }

  /// From what it remembered with its last event or picture, as after kill -9.
  void start(double seconds_off = 0) {
    clock_ += seconds_off;
    time_ = 0;
    camera.emplace(locator_.start_pipeline("lot", options_, InputKind::live, times_, std::make_shared<DrumDetector>()));
    camera->resume(memory_);
  }

  /// The events of tracks, as their kinds, tracks and alarms. `speed` is that of the last thing, in pixels a look.
  std::vector<std::string> watch(double seconds, std::vector<Thing> things, int speed = 0, double light = 1) {
    std::vector<std::string> story;
    for (int look = 0; look < 5 * seconds; ++look, time_ += 0.2, clock_ += 0.2) {
      cv::Mat rgb = ground_.clone();
      for (const Thing& thing : things) {
        cv::rectangle(rgb, {thing.left, 80, 36, 30}, thing.colour, cv::FILLED);
        cv::rectangle(rgb, {thing.left + 8, 88, 12, 8}, thing.colour * 0.3, cv::FILLED);
      }
      if (speed != 0) things.back().left += speed;
      const CameraPipeline::Events events = camera->look({look, time_, image::picture_of(rgb * light)}, clock_);
      if (!events.empty() || camera->memory().picture != memory_.picture) memory_ = camera->memory();
      for (const events::Event& event : events) {
        if (event.object && event.kind != events::Kind::named)
          story.push_back(
              std::format("{} {}{}", name_of(event.kind), *event.object->track, event.alarms.empty() ? "" : "!"));
      }
    }
    return story;
  }

  std::optional<CameraPipeline> camera;

 private:
  LocateOptions options_{.learn = false, .frozen_after = 0};
  Locator locator_{{.detector = {.name = "none"}}};
  StageTimes times_;
  cv::Mat ground_;
  CameraMemory memory_;
  double time_ = 0;
  double clock_ = 1e9;
};

TEST_F(Restart, WhatStoodThereIsNoArrivalAndWhatCameOrWentMeanwhileIsAnnounced) {
  ASSERT_EQ(watch(9, {{20, kBlue}, {90, kBlue}}).size(), 6);
  const int stays =
      *std::ranges::min(camera->view().located.objects, {}, [](const Object& car) { return car.box.left; }).track;
  start(100);
  const std::string gone = std::to_string(3 - stays);
  EXPECT_THAT(watch(7, {{20, kBlue}, {250, kBlue}}, 0, 0.8),
              UnorderedElementsAre("appeared 3!", "entered 3", "lingered 3!", "exited " + gone, "left " + gone));
  EXPECT_EQ(camera->view().tracks_in("all"), 2);
}

TEST_F(Restart, AnotherCarInTheSamePlaceIsAnArrival) {
  watch(9, {{20, kBlue}});
  start(5);
  EXPECT_THAT(watch(5.8, {{20, kTeal}}), UnorderedElementsAre("appeared 2!", "entered 2", "exited 1", "left 1"));
}

TEST_F(Restart, ADwellTimeRunsOnAndRaisesItsAlarmOnce) {
  EXPECT_THAT(watch(2, {{20, kBlue}}), ElementsAre("appeared 1!", "entered 1"));
  start(3);
  EXPECT_THAT(watch(2, {{20, kBlue}}), ElementsAre("lingered 1!"));
  start(3);
  EXPECT_THAT(watch(8, {{20, kBlue}}), IsEmpty());
}

TEST_F(Restart, AParkedThingThatNoDetectorSeesIsKeptAndItsCountsGoOn) {
  watch(1, {});
  watch(8, {{-36, kOrange}}, 6);
  ASSERT_THAT(watch(9, {{204, kOrange}}), testing::Contains("stopped 1"));
  start(1000);
  EXPECT_EQ(camera->view().crossings_of("gate", "in"), 1);
  EXPECT_THAT(watch(9, {{204, kOrange}}), IsEmpty());
  EXPECT_THAT(watch(4, {{204, kOrange}}, -6), ElementsAre("crossed 1"));
}

}  // namespace
}  // namespace stillwatch::pipeline
