#include "stillwatch/track/follower.h"

#include "support.h"

namespace stillwatch::track {
namespace {

/// A track that has travelled, that the detector was sure of, and that has now stood for 2 s.
Track parked_on(uint8_t foreground) {
  const cv::Mat grey(100, 100, CV_8U, cv::Scalar(128));
  const cv::Mat colour(50, 50, CV_8U, cv::Scalar(128));
  Motion motion{.time = 2, .planes = {grey, colour, colour}};
  motion.foreground = cv::Mat(grey.size(), CV_8U, cv::Scalar(foreground));
  Tracks tracks{start_track({40, 40, 10, 20}, 0)};
  tracks[0].fitted_at = motion.time;
  tracks[0].evidence.confirmed = true;
  tracks[0].history = {.belief = 0.95F, .checked = true, .detections = 20};
  Background background(motion.planes);
  settle(tracks, motion, background);
  return tracks[0];
}

TEST(Follower, WhatParksOnNothingStandsOnlyUntilTheDetectorIsAsked) {
  const Track phantom = parked_on(0);
  ASSERT_TRUE(phantom.parked);
  EXPECT_TRUE(phantom.is_named());
  EXPECT_FALSE(phantom.evidence.confirmed);
  EXPECT_GE(phantom.history.doubt, 1);

  const Track real = parked_on(255);
  ASSERT_TRUE(real.parked);
  EXPECT_TRUE(real.evidence.confirmed);
  EXPECT_LT(real.history.doubt, 1);
}

}  // namespace
}  // namespace stillwatch::track
