#include "stillwatch/track/identity.h"

#include "support.h"

namespace stillwatch::track {
namespace {

/// The id that track 2, begun at 10 s, takes when track 1 is lost beside it.
int inherited_from_one_last_seen_at(double time) {
  const cv::Mat plain(100, 100, CV_8U, cv::Scalar(128));
  Motion motion{.time = 11.5, .planes = {plain, plain, plain}};
  motion.foreground = plain;
  Tracks tracks{Track({40, 40, 10, 20}, 0), Track({45, 40, 10, 20}, 10)};
  Track& lost = tracks[0];
  lost.id = 1;
  lost.state = State::lost;
  lost.measured_at = 11;
  lost.appearance = appearance_in(motion, lost.box());
  lost.history.detections = 5;
  lost.history.seen_at = time;
  tracks[1].id = 2;
  return inherit_id(tracks[1], tracks, motion);
}

TEST(Identity, AYoungTrackInheritsOnlyFromOneThatWasNotSeenBesideIt) {
  EXPECT_EQ(inherited_from_one_last_seen_at(9.8), 1);
  EXPECT_EQ(inherited_from_one_last_seen_at(11), 0);
}

}  // namespace
}  // namespace stillwatch::track
