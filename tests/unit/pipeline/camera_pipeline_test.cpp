#include "stillwatch/pipeline/camera/camera_pipeline.h"

#include <sstream>

#include "drum_detector.h"
#include "stillwatch/detect/labels.h"
#include "stillwatch/pipeline/formats/located_formats.h"
#include "stillwatch/pipeline/locator.h"
#include "support.h"

namespace stillwatch::pipeline {
namespace {

TEST(CameraPipeline, FollowsAClassThatIsUsuallyLeftOutOnceARuleAsksForIt) {
  cv::Mat rgb(180, 320, CV_8UC3, cv::Scalar::all(150));
  cv::rectangle(rgb, {100, 80, 40, 30}, {20, 40, 230}, cv::FILLED);
  Locator locator({.detector = {.name = "none"}});
  StageTimes times;
  for (const std::string label : {"suitcase", "person"}) {
    LocateOptions options;
    options.setup.rules = {{.name = "wanted", .labels = {label}}};
    CameraPipeline camera = locator.start_pipeline("hall", options, InputKind::recording, times,
                                                   std::make_shared<DrumDetector>("suitcase"));
    size_t alarms = 0;
    for (int look = 0; look < 10; ++look) {
      for (const events::Event& event : camera.look({look, look * 0.2, image::picture_of(rgb)}, 0))
        alarms += event.alarms.size();
    }
    EXPECT_EQ(alarms, label == "suitcase" ? 1 : 0);
    EXPECT_EQ(camera.view().tracks, label == "suitcase" ? 1 : 0);
  }
}

TEST(CocoOutput, GivesCocosClassesCocosIds) {
  for (const int classes : {80, 91}) {
    std::ostringstream out;
    text_format(".json", detect::usual_labels(classes), out)->finish();
    EXPECT_THAT(out.str(),
                testing::AllOf(testing::HasSubstr(R"([{"id":1,"name":"person"})"),
                               testing::HasSubstr(R"({"id":11,"name":"fire hydrant"},{"id":13,"name":"stop sign"})")));
  }
}

}  // namespace
}  // namespace stillwatch::pipeline
