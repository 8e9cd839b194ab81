#include "stillwatch/track/association.h"

#include <algorithm>
#include <set>

#include "stillwatch/core/assignment.h"

namespace stillwatch::track {
namespace {

/// Boxes that overlap by more than this are of one object.
constexpr float kSameObjectIou = 0.5F;
constexpr float kSameBoxIou = 0.6F;
/// In log-odds.
constexpr float kMuchWeaker = 1.2F;
/// Weights in matching detections to tracks. Overlap weighs 1.
constexpr float kScoreWeight = 0.3F;
constexpr float kLooksWeight = 0.6F;  // More, and the mixed looks of a crossing mislead.
/// How much of a belief one answer replaces.
constexpr float kRaiseGain = 0.6F;
constexpr float kLowerGain = 0.4F;
constexpr float kMissGain = 0.3F;
/// It says little that the detector missed something that it was shown smaller than this.
constexpr float kFairViewPixels = 24;

bool is_furnishing(const std::string& label) {
  static const std::set<std::string> labels = {
      "apple",         "backpack",     "banana",        "baseball bat", "baseball glove", "bed",       "bench",
      "book",          "bottle",       "bowl",          "broccoli",     "cake",           "carrot",    "cell phone",
      "chair",         "clock",        "couch",         "cup",          "dining table",   "donut",     "fire hydrant",
      "fork",          "frisbee",      "hair drier",    "handbag",      "hot dog",        "keyboard",  "kite",
      "knife",         "laptop",       "microwave",     "mouse",        "orange",         "oven",      "parking meter",
      "pizza",         "potted plant", "refrigerator",  "remote",       "sandwich",       "scissors",  "sink",
      "skateboard",    "skis",         "snowboard",     "spoon",        "sports ball",    "stop sign", "suitcase",
      "surfboard",     "teddy bear",   "tennis racket", "tie",          "toaster",        "toilet",    "toothbrush",
      "traffic light", "tv",           "umbrella",      "vase",         "wine glass"};
  return labels.contains(label);
}

bool may_be_one_thing(const std::string& a, const std::string& b) { return is_person(a) == is_person(b); }

double affinity(const Track& track, const Object& object, const Appearance& appearance, double time) {
  const float unmeasured = static_cast<float>(track.parked ? 0 : time - track.fitted_at);
  // The longer a box has only been predicted, the further off it may be.
  const float slack = (track.parked ? 0 : 0.15F + 0.3F * unmeasured) * size_of(object.box);
  const float overlap = iou(track.box.grown(slack, slack), object.box.grown(slack, slack));
  if (overlap < (track.parked ? 0.35F : 0.25F)) return 0;
  const bool other_kind = track.is_named() && std::ranges::none_of(track.history.votes, [&](const auto& vote) {
                            return may_be_one_thing(vote.first, *object.label);
                          });
  if ((track.covered || other_kind) && overlap < kSameBoxIou) return 0;
  const float unlike = track.appearance ? track.appearance->distance_to(appearance) : 0.5F;
  return (overlap + kScoreWeight * object.score + kLooksWeight * (1 - unlike)) * (track.is_object() ? 1 : 0.5) *
         (track.lost_at ? 0.8 : 1);
}

void note_asked(DetectionHistory& history, double time) {
  ++history.times_asked;
  history.asked_at = time;
  history.doubt = 0;
}

/// A parked box averages its detections; a moving one moves further towards a stronger detection.
void move_to(Track& track, const Box& seen, float strength, const Motion& motion) {
  const Box before = track.box;
  float share = 1;
  if (track.parked && iou(before, seen) > kSameBoxIou) {
    share = 0.4F;
  } else if (track.history.detections > 0 && !track.lost_at && track.fitted_at == motion.time) {
    share = std::lerp(0.6F, 1.0F, strength);
  }
  track.box = blended(before, seen, share);
  const Point step = step_between(before, track.box);
  if (iou(before, track.box) > kSameBoxIou) track.rest = track.rest.moved(step.x, step.y);  // Jitter is not movement.
  if (iou(before, track.box) < 0.3F) track.velocity.reset();
  track.fill = share_set(motion.foreground, track.box);
  track.in_background = track.parked || track.fill < 0.25F;
  track.fitted_at = motion.time;
  track.lost_at.reset();
}

void vote(DetectionHistory& history, const Object& object, float strength, bool by_student) {
  if (by_student && !history.guessed && !history.votes.empty()) return;
  if (!by_student && history.guessed && strength >= kBelieved) history.votes.clear();
  if (history.votes.empty()) history.guessed = by_student;
  history.votes[*object.label] += object.score;
}

void note_detection(Track& track, const Object& object, bool by_student, AdaptiveThreshold& threshold,
                    const Motion& motion) {
  DetectionHistory& history = track.history;
  const float strength = threshold.strength_of(object);
  if (track.evidence.confirmed && !track.parked) threshold.learn(object);
  const float gain = strength > history.belief ? kRaiseGain : kLowerGain;
  history.belief =
      history.detections == 0 && history.misses == 0 ? strength : std::lerp(history.belief, strength, gain);
  history.score = object.score;
  vote(history, object, strength, by_student);
  history.checked = history.checked || !by_student;
  move_to(track, object.box, strength, motion);
  ++history.detections;
  history.misses = 0;
  history.seen_at = motion.time;
  note_asked(history, motion.time);
  // A faint look-alike in the scenery must not inherit the motion evidence of whatever passed it.
  if (track.fill < 0.1F && !track.parked && strength < kBelieved) track.evidence = {};
}

void note_miss(Track& track, float pixels_shown, const Motion& motion) {
  DetectionHistory& history = track.history;
  // It may have slid off the object onto the scenery, so only new travel will show that something is there.
  if (track.is_named() && !track.parked) track.evidence = {};
  note_asked(history, motion.time);
  ++history.misses;
  const bool went_far =
      length_of(track.evidence.travel) > kTravelAgainstDetector * size_of(Box::covering(motion.size()));
  if (!went_far && (track.id == 0 || history.misses == 1)) track.evidence.confirmed = false;
  history.belief *= 1 - kMissGain * std::min(pixels_shown / kFairViewPixels, 1.0F);
}

float covered_by_believed(const Box& box, const std::vector<Object>& objects, const AdaptiveThreshold& threshold) {
  float covered = 0;
  for (const Object& object : objects) {
    if (threshold.strength_of(object) >= kBelieved) covered += share_inside(box, object.box);
  }
  return covered;
}

/// Each close look at pixels that have not changed turns up other doubtful things in them, none of which has arrived.
bool is_faint_scenery(const Object& object, const AdaptiveThreshold& threshold, const Motion& motion) {
  return threshold.strength_of(object) < 0.8F && share_set(motion.foreground, object.box) < 0.1F;
}

}  // namespace

std::vector<Object> filter_detections(std::vector<Object> objects, bool all_classes,
                                      const std::vector<std::string>& classes) {
  std::erase_if(objects, [&](const Object& object) {
    return object.box.empty() ||
           (!all_classes && is_furnishing(*object.label) && std::ranges::count(classes, *object.label) == 0);
  });
  std::ranges::stable_sort(objects, std::greater{}, &Object::score);
  std::vector<Object> kept;
  for (Object& object : objects) {
    // A much weaker box that the stronger ones cover is a part of one of them, or a group of several.
    float covered = 0;
    bool repeats = false;
    for (const Object& better : kept) {
      const bool alike = may_be_one_thing(*better.label, *object.label);
      repeats = repeats || iou(better.box, object.box) > (alike ? kSameObjectIou : 0.7F);
      if (alike && log_odds(better.score) - log_odds(object.score) > kMuchWeaker) {
        covered += share_inside(object.box, better.box);
      }
    }
    if (!repeats && covered < 0.5F) kept.push_back(std::move(object));
  }
  return kept;
}

void associate(Tracks& tracks, const Detections& detections, AdaptiveThreshold& threshold, const Motion& motion) {
  std::vector<Object> objects = detections.objects;
  // Shown nothing but noise or fog, DETR tends to call the whole picture something.
  std::erase_if(objects, [&](const Object& object) {
    return share_inside(Box::covering(motion.size()), object.box) > 0.9F && threshold.strength_of(object) < 0.8F;
  });
  threshold.start_from(objects);
  const int known = static_cast<int>(tracks.size());
  std::vector<bool> seen(known);
  std::vector<bool> matched(objects.size());
  std::vector<Appearance> appearances;
  appearances.reserve(objects.size());
  for (const Object& object : objects) appearances.push_back(appearance_in(motion, object.box));
  const auto gain = [&](int i, int j) { return affinity(tracks[i], objects[j], appearances[j], motion.time); };
  for (const auto [i, j] : best_assignment(known, static_cast<int>(objects.size()), gain)) {
    note_detection(tracks[i], objects[j], detections.by_student, threshold, motion);
    seen[i] = matched[j] = true;
  }
  for (size_t j = 0; j < objects.size(); ++j) {
    if (matched[j] || (!detections.is_survey && is_faint_scenery(objects[j], threshold, motion))) continue;
    // The foreground under a faint detection inside a sure one is the sure one's, and must not vouch for it.
    if (threshold.strength_of(objects[j]) < kBelieved && covered_by_believed(objects[j].box, objects, threshold) > 0.8F)
      continue;
    tracks.push_back(start_track(objects[j].box, motion.time));
    note_detection(tracks.back(), objects[j], detections.by_student, threshold, motion);
  }
  for (int i = 0; i < known; ++i) {
    const float pixels = seen[i] || tracks[i].covered ? 0 : detections.pixels_shown(tracks[i].box);
    if (pixels == 0) continue;
    Track& track = tracks[i];
    note_miss(track, pixels, motion);
    track.history.checked = track.history.checked || !detections.by_student;
    // A box that lies on something that was seen is a second box on it, or a part of it, or a group of several.
    if (covered_by_believed(track.box, objects, threshold) > 0.5F) {
      if (track.is_named()) track.history.belief *= 0.7F;
      if (!track.is_named()) track.lost_at = track.lost_at.value_or(motion.time);
      if (track.history.detections == 0) track.ended = true;
    }
  }
}

}  // namespace stillwatch::track
