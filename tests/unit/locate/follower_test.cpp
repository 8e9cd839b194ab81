#include "stillwatch/locate/tracking/follower.h"

#include "support.h"

namespace stillwatch::locate {
namespace {

/// A track that has travelled, that the detector was sure of, and that has now stood for 2 s.
Track parked_on(uint8_t foreground) {
  const cv::Mat grey(100, 100, CV_8U, cv::Scalar(128));
  const cv::Mat colour(50, 50, CV_8U, cv::Scalar(128));
  Motion motion{.time = 2, .planes = {grey, colour, colour}};
  motion.foreground = cv::Mat(grey.size(), CV_8U, cv::Scalar(foreground));
  Tracks tracks{start_track({40, 40, 10, 20}, 0)};
  tracks[0].fitted_at = motion.time;
  tracks[0].journey.confirmed = true;
  tracks[0].opinion = {.belief = 0.95F, .checked = true, .sightings = 20};
  Background background(motion.planes);
  settle(tracks, motion, background);
  return tracks[0];
}

TEST(Follower, WhatParksOnNothingStandsOnlyUntilTheDetectorIsAsked) {
  const Track phantom = parked_on(0);
  ASSERT_TRUE(phantom.parked);
  EXPECT_TRUE(phantom.is_named());
  EXPECT_FALSE(phantom.journey.confirmed);
  EXPECT_GE(phantom.opinion.doubt, 1);

  const Track real = parked_on(255);
  ASSERT_TRUE(real.parked);
  EXPECT_TRUE(real.journey.confirmed);
  EXPECT_LT(real.opinion.doubt, 1);
}

}  // namespace
}  // namespace stillwatch::locate
