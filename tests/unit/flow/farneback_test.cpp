#include "stillwatch/flow/farneback.h"

#include "scenes.h"
#include "stillwatch/flow/reference.h"
#include "support.h"

namespace stillwatch::flow {
namespace {

using testing::HasSubstr;

Field flow_of(const FramePair& pair, const Options& options = {}, int threads = 1, const std::string& set = {}) {
  ThreadPool pool(threads);
  return Farneback(options, set).compute(view_of(pair.previous), view_of(pair.current), pool);
}

bool identical(const Field& a, const Field& b) {
  return a.width == b.width && a.height == b.height && a.u == b.u && a.v == b.v;
}

TEST(Farneback, EveryInstructionSetMatchesThePlainVersion) {
  for (const Case& c : awkward_cases()) {
    const FramePair pair = turning_texture(c.width, c.height);
    const Field plain = reference_flow(view_of(pair.previous), view_of(pair.current), c.options);
    for (const std::string& set : instruction_sets()) {
      EXPECT_LT(mean_endpoint_error(flow_of(pair, c.options, 1, set), plain), 2e-3) << c << " on " << set;
    }
  }
}

TEST(Farneback, FindsAKnownShift) {
  const cv::Mat texture = turning_texture(180, 140).previous;
  const Field field = flow_of({texture(cv::Rect(10, 10, 160, 120)), texture(cv::Rect(5, 13, 160, 120))});
  EXPECT_NEAR(field.u[field.index(80, 60)], 5, 0.02);
  EXPECT_NEAR(field.v[field.index(80, 60)], -3, 0.02);
}

TEST(Farneback, FollowsFlowFarOutOfTheFrame) {
  const FramePair pair = turning_texture(200, 150, 14);
  EXPECT_LT(mean_endpoint_error(flow_of(pair), opencv_flow(pair, {})), 0.01);
}

TEST(Farneback, TheStrongestEdgesNeitherOverflowNorLeaveATrail) {
  FramePair pair = turning_texture(200, 150, 0.5);
  int shift = 0;
  for (cv::Mat* frame : {&pair.previous, &pair.current}) {
    frame->convertTo(*frame, CV_8U, 0.1, 100);
    for (int i = 0; i < 64; ++i)
      (*frame)(cv::Rect(20 + i % 8 * 4 + shift, 10 + i / 8 * 4, 4, 4)) = (i + i / 8) % 2 * 255;
    ++shift;
  }
  for (const Options& options : {Options{}, Options::paper()}) {
    EXPECT_LT(mean_endpoint_error(flow_of(pair, options), opencv_flow(pair, options)), 2e-3);
  }
}

TEST(Farneback, BlankFramesHaveNoFlow) {
  const Field field = flow_of({cv::Mat(50, 70, CV_8U, 255), cv::Mat(50, 70, CV_8U, cv::Scalar(0))});
  EXPECT_THAT(field.u, testing::Each(0));
  EXPECT_THAT(field.v, testing::Each(0));
}

TEST(Farneback, ThreadsChangeNothing) {
  const FramePair pair = turning_texture(333, 301);
  for (const Options& options : {Options{}, Options::paper(), Options{0.5, 1, 91, 4, 7, 1.5}}) {
    const Field alone = flow_of(pair, options);
    for (const int threads : {2, 3, 16}) EXPECT_TRUE(identical(flow_of(pair, options, threads), alone)) << threads;
  }
}

TEST(Farneback, ThreadsChangeNothingOnAFrameThatOutgrowsTheCache) {
  const FramePair pair = turning_texture(901, 563);
  EXPECT_TRUE(identical(flow_of(pair, {}, 2), flow_of(pair)));
}

TEST(Farneback, RecycledBuffersChangeNothing) {
  ThreadPool pool;
  Farneback recycled;
  cv::RNG random(1);
  for (int i = 0; i < 40; ++i) {
    const FramePair pair = turning_texture(random.uniform(1, 150), random.uniform(1, 150));
    EXPECT_TRUE(identical(recycled.compute(view_of(pair.previous), view_of(pair.current), pool), flow_of(pair))) << i;
  }
}

TEST(Farneback, ASequenceGivesWhatItsPairsGive) {
  ThreadPool pool(2);
  Farneback farneback;
  for (const FramePair& pair : {turning_texture(250, 130), turning_texture(130, 250)}) {
    EXPECT_EQ(farneback.next(view_of(pair.previous.clone()), pool), nullptr);
    EXPECT_TRUE(identical(*farneback.next(view_of(pair.current), pool), flow_of(pair)));
    EXPECT_TRUE(identical(*farneback.next(view_of(pair.previous), pool), flow_of({pair.current, pair.previous})));
  }
}

TEST(Farneback, RestartAndComputeEndASequence) {
  ThreadPool pool;
  Farneback farneback;
  const cv::Mat frame = turning_texture(40, 40).current;
  farneback.next(view_of(frame), pool);
  farneback.restart();
  EXPECT_EQ(farneback.next(view_of(frame), pool), nullptr);
  farneback.compute(view_of(frame), view_of(frame), pool);
  EXPECT_EQ(farneback.next(view_of(frame), pool), nullptr);
}

TEST(Farneback, RefusesWhatItCannotCompute) {
  EXPECT_THAT(error_of([] { flow_of({cv::Mat(4, 5, CV_8U), cv::Mat(4, 6, CV_8U)}); }), HasSubstr("5x4 and 6x4"));
  EXPECT_THAT(error_of([] { flow_of({}); }), HasSubstr("not 0x0"));
  EXPECT_THAT(error_of([] { Farneback({}, "mmx"); }), HasSubstr("cannot use mmx"));
  EXPECT_THAT(error_of([] { Farneback({.pyr_scale = 1}); }), HasSubstr("`pyr_scale`"));
  EXPECT_THAT(error_of([] { Farneback({.poly_sigma = NAN}); }), HasSubstr("`poly_sigma`"));
}

}  // namespace
}  // namespace stillwatch::flow
