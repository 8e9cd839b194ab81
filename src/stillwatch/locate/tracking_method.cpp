#include "stillwatch/locate/tracking_method.h"

#include <algorithm>

#include "stillwatch/core/error.h"
#include "stillwatch/locate/tracking/attention.h"
#include "stillwatch/locate/tracking/follower.h"
#include "stillwatch/locate/tracking/movers.h"
#include "stillwatch/locate/tracking/sightings.h"

namespace stillwatch::locate {
namespace {

/// How long a lost object keeps its id, for when it comes out from behind something.
constexpr float kLostSeconds = 2.5F;
/// How long a candidate has to start travelling.
constexpr double kCandidateSeconds = 3;

}  // namespace

void TrackingOptions::check() const {
  require(budget > 0, "--budget must be above 0");
  require(looks > 0 && looks <= 1000, "--looks must be above 0 and at most 1000");
}

struct TrackingMethod::Scene {
  explicit Scene(Size size) : picture(size), sensor(size), restlessness(sensor.working_size()) {}

  Size picture;
  MotionSensor sensor;
  Restlessness restlessness;
  Carrier carrier;
  std::optional<Attention> attention;
  Tracks tracks;
  Motion motion;
};

TrackingMethod::TrackingMethod(const TrackingOptions& options, Selection selection, Resources resources)
    : options_(options), selection_(std::move(selection)), resources_(std::move(resources)) {
  options.check();
}

TrackingMethod::~TrackingMethod() = default;

std::vector<Object> TrackingMethod::look(const image::Frame& frame, bool reported) {
  if (!scene_ || scene_->picture != frame.picture->size()) {
    scene_ = std::make_unique<Scene>(frame.picture->size());
    if (resources_.detector)
      scene_->attention.emplace(*resources_.detector, scene_->picture, scene_->sensor.working_size());
  }
  track(frame, reported);
  return report();
}

void TrackingMethod::track(const image::Frame& frame, bool reported) {
  auto& [picture, sensor, restlessness, carrier, attention, tracks, motion] = *scene_;
  const Size working = sensor.working_size();
  std::optional<Motion> fresh;
  {
    const auto timing = resources_.times.measure("change");
    fresh = sensor.look(
        frame, std::ranges::any_of(tracks, [](const Track& t) { return !t.parked || t.disturbed || t.lost_at; }));
  }
  if (fresh) {
    const auto timing = resources_.times.measure("follow");
    motion = std::move(*fresh);
    follow(tracks, motion, carrier, resources_.pool);
    outline_movers(tracks, motion, sensor.background().grey());
    judge_tracks();
    if (motion.restarted && attention) attention->request_survey();
  }
  motion.time = frame.time;

  std::optional<Mosaic> mosaic =
      attention ? attention->plan(tracks, restlessness, frame.time, reported, options_.budget) : std::nullopt;
  if (mosaic) {
    const auto timing = resources_.times.measure("network");
    const float threshold = selection_.confidence.value_or(resources_.detector->usual_threshold() * 1);
    std::vector<Object> objects =
        mosaic->to_picture(resources_.detector->detect(mosaic->render(*frame.picture), least_useful_score(threshold)));
    for (Object& object : objects) object.box = object.box.rescaled(picture, working);
    const auto pixels_shown = [&](const Box& box) {
      const Box shown = box.rescaled(working, picture);
      return size_of(shown) * mosaic->scale_at(shown);
    };
    apply_sightings(tracks, {tidy_sightings(std::move(objects), selection_), threshold, pixels_shown}, motion);
    std::erase_if(tracks, std::mem_fn(&Track::ended));
  }
  if (!fresh && !mosaic) return;
  const auto timing = resources_.times.measure("background");
  settle(tracks, motion, sensor.background());
  std::vector<cv::Rect> occupied;
  for (const Track& track : tracks) {
    const bool promising = track.is_object() || journey_progress(track, restlessness, working) > 0.3F;
    if (track.is_moving() && promising) occupied.push_back(image::rect_of(track.box.grown(2, 2), working));
  }
  if (fresh) sensor.learn(motion, occupied);
}

void TrackingMethod::judge_tracks() {
  const Motion& motion = scene_->motion;
  scene_->restlessness.fade(motion.seconds);
  for (Track& track : scene_->tracks) {
    const bool outlined = track.outlined_at == motion.time;
    if (!track.lost_at && (outlined || track.is_named()) &&
        journey_progress(track, scene_->restlessness, motion.size()) >= 1)
      track.journey.confirmed = true;
    if (!track.journey.confirmed && length_of(track.journey.travel) < 0.5F * track.journey.path) track.journey = {};
    if (!track.is_named() && track.journey.confirmed && !track.parked && motion.time - track.outlined_at > 0.1F) {
      track.lost_at = track.lost_at.value_or(motion.time);
    }
    const bool came_to_nothing = !track.is_object() && track.opinion.sightings == 0 &&
                                 (!outlined || motion.time - track.born_at > kCandidateSeconds);
    if (came_to_nothing && share_set(motion.foreground, track.box) < 2) scene_->restlessness.add_false_start(track.box);
    const bool faded =
        !track.is_object() && track.opinion.sightings > 0 && (track.opinion.misses >= 2 || track.lost_at);
    const bool gone = (track.lost_at && motion.time - *track.lost_at > kLostSeconds) ||
                      share_inside(track.box, Box::covering(motion.size())) < 0.15F;
    const bool masked = !track.is_object() && selection_.masks_out(track.box, motion.size());
    track.ended = track.ended || came_to_nothing || faded || gone || masked;
  }
  std::erase_if(scene_->tracks, std::mem_fn(&Track::ended));
}

std::vector<Object> TrackingMethod::report() {
  std::vector<Object> objects;
  const Size working = scene_->sensor.working_size();
  for (Track& track : scene_->tracks) {
    if (!track.is_object() || track.lost_at) continue;
    if (!track.is_named() && track.id == 0) {
      // What clings to a named object is its shadow, its reflection or its bag.
      const float near = 0.3F;
      const auto clings = [&](const Track& other) {
        return other.is_named() && other.is_moving() &&
               !intersection(other.box.grown(near * size_of(other.box), near * size_of(other.box)), track.box)
                    .empty() &&
               track.box.area() < 0.7F * other.box.area();
      };
      if (std::ranges::any_of(scene_->tracks, clings)) continue;
    }
    if (!track.is_named() && 0 > 0) continue;
    if (track.id == 0) track.id = ++last_id_;
    Object object{.box = track.box.rescaled(working, scene_->picture),
                  .source = Source::motion,
                  .score = share_set(scene_->motion.foreground, track.box),
                  .track = track.id};
    if (track.is_named()) {
      object.source = Source::network;
      object.label =
          std::ranges::max_element(track.opinion.votes, {}, [](const auto& vote) { return vote.second; })->first;
      object.score = track.opinion.score;
    }
    objects.push_back(std::move(object));
  }
  return objects;
}

}  // namespace stillwatch::locate
