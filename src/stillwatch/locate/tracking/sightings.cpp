#include "stillwatch/locate/tracking/sightings.h"

#include <algorithm>
#include <set>

#include "stillwatch/core/assignment.h"

namespace stillwatch::locate {
namespace {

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
  const float slack = (track.parked ? 0 : 0.15F + 0.3F * unmeasured) * size_of(object.box);
  const float overlap = iou(track.box.grown(slack, slack), object.box.grown(slack, slack));
  if (overlap < (track.parked ? 0.35F : 0.25F)) return 0;
  const bool other_kind = track.is_named() && std::ranges::none_of(track.opinion.votes, [&](const auto& vote) {
                            return may_be_one_thing(vote.first, *object.label);
                          });
  if (track.covered && overlap < 0.6F) return 0;
  if (other_kind && overlap < 0.6F) return 0;
  const float unlike = track.appearance ? track.appearance->distance_to(appearance) : 0.5F;
  return (overlap + 0.3F * object.score + 0.7F * (1 - unlike)) * (track.is_object() ? 1 : 0.5) *
         (track.lost_at ? 0.8 : 1);
}

void note_asked(Opinion& opinion, double time) {
  ++opinion.times_asked;
  opinion.asked_at = time;
  opinion.doubt = 0;
}

void note_sighting(Track& track, const Object& object, ScoreBar& bar, const Motion& motion) {
  Opinion& opinion = track.opinion;
  const float strength = bar.strength_of(object);
  if (track.journey.confirmed && !track.parked) bar.learn(object);
  const float gain = strength > opinion.belief ? 0.6F : 0.4F;
  opinion.belief = opinion.sightings == 0 && opinion.misses == 0 ? strength : std::lerp(opinion.belief, strength, gain);
  opinion.score = object.score;
  opinion.votes[*object.label] += object.score;
  const bool has_own_box = opinion.sightings > 0 && !track.lost_at && track.fitted_at == motion.time;
  ++opinion.sightings;
  opinion.misses = 0;
  note_asked(opinion, motion.time);

  const bool stays = track.parked && iou(track.box, object.box) > 0.6F;
  const Box before = track.box;
  track.box = blended(track.box, object.box, stays ? 0.4F : has_own_box ? std::lerp(0.6F, 1.0F, strength) : 1);
  if (iou(before, track.box) > 0.6F)
    track.rest = track.rest.moved(step_between(before, track.box).x, step_between(before, track.box).y);
  if (iou(before, track.box) < 0.3F) track.velocity.reset();
  track.in_background = track.parked || share_set(motion.foreground, track.box) < 0.25F;
  if (share_set(motion.foreground, track.box) < 0.1F && !track.parked && strength < 0.5F) track.journey = {};
  track.fitted_at = motion.time;
  track.lost_at.reset();
}

void note_miss(Track& track, float pixels_shown, const Motion& motion) {
  Opinion& opinion = track.opinion;
  note_asked(opinion, motion.time);
  const bool was_named = track.is_named();
  ++opinion.misses;
  // It may have slid off the object onto the scenery, so only new travel will show that something is there.
  if (was_named && !track.parked) track.journey = {};
  if (track.id == 0 || opinion.misses == 1)
    track.journey.confirmed =
        track.journey.confirmed && length_of(track.journey.travel) > 0.03F * size_of(Box::covering(motion.size()));
  // It says little that the detector missed something that it was shown tiny.
  opinion.belief *= 1 - 0.45F * std::min(pixels_shown / 24, 1.0F);
}

}  // namespace

std::vector<Object> tidy_sightings(std::vector<Object> objects, const Selection& selection) {
  std::erase_if(objects, [&](const Object& object) {
    return object.box.empty() || (!selection.furnishings && is_furnishing(*object.label) &&
                                  std::ranges::count(selection.classes, *object.label) == 0);
  });
  std::ranges::stable_sort(objects, std::greater{}, &Object::score);
  std::vector<Object> kept;
  for (Object& object : objects) {
    // A much weaker box that the stronger ones cover is a part of one of them, or a group of several.
    float covered = 0;
    bool repeats = false;
    for (const Object& better : kept) {
      const bool alike = may_be_one_thing(*better.label, *object.label);
      repeats = repeats || iou(better.box, object.box) > (alike ? 0.55F : 0.7F);
      if (alike && log_odds(better.score) - log_odds(object.score) > 1.2F)
        covered += share_inside(object.box, better.box);
    }
    if (!repeats && covered < 0.5F) kept.push_back(std::move(object));
  }
  return kept;
}

void apply_sightings(Tracks& tracks, const Sightings& sightings, ScoreBar& bar, const Motion& motion) {
  const std::vector<Object>& objects = sightings.objects;
  bar.start_from(objects);
  const int known = static_cast<int>(tracks.size());
  std::vector<bool> seen(known);
  std::vector<bool> matched(objects.size());
  std::vector<Appearance> appearances;
  appearances.reserve(objects.size());
  for (const Object& object : objects) appearances.push_back(appearance_in(motion, object.box));
  const auto gain = [&](int i, int j) { return affinity(tracks[i], objects[j], appearances[j], motion.time); };
  for (const auto [i, j] : best_assignment(known, static_cast<int>(objects.size()), gain)) {
    note_sighting(tracks[i], objects[j], bar, motion);
    seen[i] = matched[j] = true;
  }
  for (size_t j = 0; j < objects.size(); ++j) {
    if (matched[j]) continue;
    tracks.push_back(start_track(objects[j].box, motion.time));
    note_sighting(tracks.back(), objects[j], bar, motion);
  }
  for (int i = 0; i < known; ++i) {
    const float pixels = seen[i] || tracks[i].covered ? 0 : sightings.pixels_shown(tracks[i].box);
    if (pixels == 0) continue;
    Track& track = tracks[i];
    note_miss(track, pixels, motion);
    // A box that lies on something that was seen is a second box on it, or a part of it, or a group of several.
    float covered = 0;
    for (const Object& object : objects) {
      if (bar.strength_of(object) >= 0.5F) covered += share_inside(track.box, object.box);
    }
    if (covered > 0.5F) {
      if (track.is_named()) track.opinion.belief *= 0.7F;
      if (!track.is_named()) track.lost_at = track.lost_at.value_or(motion.time);
      if (track.opinion.sightings == 0) track.ended = true;
    }
  }
}

}  // namespace stillwatch::locate
