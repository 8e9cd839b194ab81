#include "stillwatch/distill/answers.h"

#include <algorithm>

#include "stillwatch/track/detection_filter.h"
#include "stillwatch/track/detector_scheduler.h"

namespace stillwatch::distill {
namespace {

using track::State;
using track::Track;

/// How long the student may take to label a moving track, and to detect it again.
constexpr double kNamingSeconds = 0.5;
constexpr double kSilentSeconds = 4;
/// How long a new track waits for the teacher, so that one call names several and each has come well into view.
constexpr double kGatheringSeconds = 1.5;
/// New foreground that does not travel goes to the teacher after this long, except in clutter such as leaves or water.
constexpr double kStandingSeconds = 2.5;
/// Things that the student has never seen get middling scores.
constexpr float kSureScore = 0.7F;
/// With fewer detections, a track may be the student's own false positive.
constexpr int kDetectionsToLast = 3;
constexpr double kCoveredSeconds = 0.9;

/// Whether a track counts a miss if the student does not detect it: it is young, or has overlapped other detections for
/// a while without one of its own.
bool is_missable(const Track& track, const std::vector<Object>& objects, double time) {
  if (track.state == State::parked || track.history.detections == 0) return false;
  float covered = 0;
  for (const Object& object : objects) covered += share_inside(track.box(), object.box);
  const bool is_young = !track.rest.in_background && track.history.detections < kDetectionsToLast;
  return is_young || (covered > 0.5F && time - track.history.seen_at > kCoveredSeconds);
}

bool is_doubtful_guess(const Track& track, const track::Tracker& tracker) {
  return track.state == State::moving && track.is_named(tracker.parameters()) && !track.history.taught_at &&
         track.history.score < kSureScore && tracker.motion().time - track.born_at >= kNamingSeconds;
}

}  // namespace

track::Detections student_detections(const Student& student, const track::Tracker& tracker,
                                     const image::Picture& picture) {
  const track::Motion& motion = tracker.motion();
  // Tracks with a label that the student lacks are left to the teacher.
  const auto is_foreign = [&student, &tracker](const Track& track) {
    return track.state == State::moving && track.is_named(tracker.parameters()) &&
           !std::ranges::contains(student.labels, track.label());
  };
  std::vector<Box> hints;
  std::vector<Box> foreign;
  for (const Track& track : tracker.tracks()) {
    if (track.state == State::moving || track.state == State::lost)
      (is_foreign(track) ? foreign : hints).push_back(track.box());
  }
  const Changes changes = changes_in(motion, tracker.background(), picture, student.shapes.typical_size(motion.size()));
  std::vector<Object> objects = student.detect(changes, hints);
  std::erase_if(objects, [&](const Object& object) {
    return std::ranges::any_of(foreign, [&](const Box& box) { return share_inside(object.box, box) > 0.6F; });
  });
  track::Detections detections{.by_student = true};
  for (const Object& object : objects) {
    detections.objects.push_back(
        {object.box, *object.label, object.score, track::margin_of(object.score, Student::kThreshold)});
  }
  detections.was_shown = [objects = std::move(objects), is_foreign, time = motion.time](const Track& track) {
    return !is_foreign(track) && is_missable(track, objects, time);
  };
  return detections;
}

bool has_doubtful_cluster(const track::Tracker& tracker) {
  std::vector<Box> earlier;
  for (const Track& track : tracker.tracks()) {
    if (!is_doubtful_guess(track, tracker)) continue;
    const Box around = track.box().grown(track.box().width / 2, 0);
    if (std::ranges::any_of(earlier, [&](const Box& box) { return iou(box, around) > 0; })) return true;
    earlier.push_back(around);
  }
  return false;
}

float urgency_beside_student(const Track& track, const track::Tracker& tracker) {
  const track::DetectionHistory& history = track.history;
  const double time = tracker.motion().time;
  const double age = time - track.born_at;
  // The student sees only what differs from the background.
  if (track.state == State::parked || tracker.is_surveying()) return track::usual_urgency(track, tracker);
  if (track.state == State::lost || age < kNamingSeconds) return 0;
  if (!history.asked_at)
    return track.is_reported() || (age >= kStandingSeconds && tracker.clutter().at(track.box()) < 1) ? 1 : 0;
  if (!track.is_reported()) return 0;
  const double silence = (time - *history.asked_at) / (kSilentSeconds * std::exp2(history.misses));
  if (history.taught_whole) return silence;
  const double waited = (time - history.taught_at.value_or(track.born_at)) / kGatheringSeconds;
  return std::max(silence, track::is_cut(track.box(), tracker.working_size()) ? waited / 4 : 0.5 + waited / 2);
}

float urgency_in_audit(const Track& track, const track::Tracker& tracker) {
  return track.state == State::moving ? 1 : track::usual_urgency(track, tracker);
}

}  // namespace stillwatch::distill
