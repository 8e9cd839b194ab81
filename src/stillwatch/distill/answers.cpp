#include "stillwatch/distill/answers.h"

#include <algorithm>

#include "stillwatch/distill/pseudo_labels.h"

namespace stillwatch::distill {
namespace {

/// How long the student may take to label a moving track, to become confident of it, and to detect it again.
constexpr double kNamingSeconds = 0.5;
constexpr double kSettlingSeconds = 1.5;
constexpr double kSilentSeconds = 4;
/// New foreground that does not travel goes to the teacher after this long, except in clutter such as leaves or water.
constexpr double kStandingSeconds = 2.5;
constexpr float kSpeckShare = 0.02F;
/// Things that the student has never seen get middling scores.
constexpr float kSureBelief = 0.7F;
/// With fewer detections, a track may be the student's own false positive.
constexpr int kDetectionsToLast = 3;
constexpr double kCoveredSeconds = 0.9;

/// The tracks that count a miss if the student does not detect them: young ones, and those that have overlapped other
/// detections for a while without one of their own.
std::vector<Box> missable_tracks(const track::Tracks& tracks, const std::vector<Object>& objects, double time) {
  std::vector<Box> boxes;
  for (const track::Track& track : tracks) {
    if (track.parked || track.history.detections == 0) continue;
    float covered = 0;
    for (const Object& object : objects) covered += share_inside(track.box, object.box);
    const bool is_young = !track.in_background && track.history.detections < kDetectionsToLast;
    if (is_young || (covered > 0.5F && time - track.history.asked_at > kCoveredSeconds)) boxes.push_back(track.box);
  }
  return boxes;
}

bool is_doubtful_guess(const track::Track& track, double time, double least_age) {
  return track.is_named() && track.is_moving() && !track.history.checked && track.history.belief < kSureBelief &&
         time - track.born_at >= least_age;
}

bool is_unexplained(const track::Track& track, const track::Tracker& tracker) {
  const track::DetectionHistory& history = track.history;
  const double time = tracker.motion().time;
  if (track.parked) return track.is_named() && history.misses == 0 && (track.lost_at || history.doubt >= 1);
  if (track.lost_at || time - track.born_at < kNamingSeconds) return false;
  if (history.times_asked == 0) {
    const bool is_speck =
        track::size_of(track.box) < kSpeckShare * track::size_of(Box::covering(tracker.working_size()));
    return track.is_object() ||
           (time - track.born_at >= kStandingSeconds && !is_speck && tracker.clutter().at(track.box) < 1);
  }
  return is_doubtful_guess(track, time, kSettlingSeconds) ||
         (track.is_object() && time - history.asked_at >= kSilentSeconds * std::exp2(history.misses));
}

}  // namespace

track::Detections student_detections(const Student& student, const track::Tracker& tracker,
                                     const image::Picture& picture) {
  const track::Motion& motion = tracker.motion();
  std::vector<Box> hints;
  // Tracks with a label that the student lacks are left to the teacher.
  std::vector<Box> foreign;
  for (const track::Track& track : tracker.tracks()) {
    if (!track.is_object() || track.parked) continue;
    const bool is_foreign =
        track.is_named() && !track.lost_at && !std::ranges::contains(student.labels, label_of(track));
    (is_foreign ? foreign : hints).push_back(track.box);
  }
  const Changes changes = changes_in(motion, tracker.background(), picture, student.shapes.typical_size(motion.size()));
  std::vector<Object> objects = student.detect(changes, hints);
  std::erase_if(objects, [&](const Object& object) {
    return std::ranges::any_of(foreign, [&](const Box& box) { return share_inside(object.box, box) > 0.6F; });
  });
  std::vector<Box> missable = missable_tracks(tracker.tracks(), objects, motion.time);
  std::erase_if(missable, [&](const Box& box) { return std::ranges::contains(foreign, box); });
  return {std::move(objects),
          [missable](const Box& box) { return std::ranges::contains(missable, box) ? track::size_of(box) : 0; }, true};
}

bool has_doubtful_cluster(const track::Tracks& tracks, double time) {
  std::vector<Box> earlier;
  for (const track::Track& track : tracks) {
    if (!is_doubtful_guess(track, time, kNamingSeconds)) continue;
    const Box around = track.box.grown(track.box.width / 2, 0);
    if (std::ranges::any_of(earlier, [&](const Box& box) { return iou(box, around) > 0; })) return true;
    earlier.push_back(around);
  }
  return false;
}

track::Tracks unexplained_tracks(const track::Tracker& tracker) {
  track::Tracks tracks;
  for (const track::Track& track : tracker.tracks()) {
    if (is_unexplained(track, tracker)) tracks.emplace_back(track).history.doubt = 1;
  }
  return tracks;
}

track::Tracks all_in_doubt(track::Tracks tracks) {
  for (track::Track& track : tracks) {
    if (track.is_named() && (!track.parked || !track.history.checked || track.history.misses > 0))
      track.history.doubt = 1;
  }
  return tracks;
}

}  // namespace stillwatch::distill
