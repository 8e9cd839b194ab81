#include "stillwatch/track/tracker.h"

#include <algorithm>
#include <opencv2/core.hpp>

#include "stillwatch/track/identity.h"
#include "stillwatch/track/lifecycle.h"
#include "stillwatch/track/outlines.h"

namespace stillwatch::track {
namespace {

bool lies_on(const PointTarget& point, const Track& track) { return share_inside(point.box(), track.box()) > 0; }

}  // namespace

Tracker::Tracker(Size picture, int last_id, const Parameters& parameters, ThreadPool& pool, StageTimes& times)
    : parameters_(parameters),
      picture_(picture),
      last_id_(last_id),
      times_(times),
      sensor_(picture),
      clutter_(working_size()),
      follower_(parameters_, pool),
      confidence_(parameters_),
      activity_(cv::Mat::zeros(working_size().height, working_size().width, CV_8U)) {}

void Tracker::advance(const image::Frame& frame) {
  const auto is_unsettled = [](const Track& track) { return track.state != State::parked || track.rest.disturbed; };
  std::optional<Motion> motion;
  {
    const auto timing = times_.measure("change");
    const cv::Mat grey = frame.picture->grey(working_size());
    motion = sensor_.look(frame, grey, std::ranges::any_of(tracks_, is_unsettled));
    if (motion && (motion->restarted || motion->shake != cv::Point())) points_.reset();
    points_.look(grey, frame.time);
  }
  changed_ = motion.has_value();
  answered_ = false;
  if (!motion) {
    motion_.time = frame.time;
    motion_.restarted = false;
    for (Track& track : tracks_) track.measured_at = frame.time;
    return;
  }

  const auto timing = times_.measure("follow");
  motion_ = std::move(*motion);
  if (motion_.restarted) surveyed_at_.reset();
  activity_ -= std::ceil(255 * motion_.seconds / parameters_.survey_seconds);
  activity_ |= motion_.changed;
  follower_.follow(tracks_, motion_);
  match_foreground(tracks_, motion_, sensor_.background().planes(), parameters_);
  clutter_.fade(motion_.seconds);
}

void Tracker::adopt(const std::vector<Object>& standing) {
  for (const Object& object : standing) {
    const Box box = object.box.rescaled(picture_, working_size());
    Track& track = tracks_.emplace_back(parked_since_before(box, motion_.time, parameters_));
    track.id = *object.track;
    track.evidence.confirmed = object.source == Source::motion;
    if (object.source == Source::network && object.label)
      track.history.votes[object.detected_as.value_or(*object.label)] = 3 * box.area();  // As three sure views.
  }
}

void Tracker::apply(const Detections& detections) {
  if (!detections.by_student && !surveyed_at_) surveyed_at_ = motion_.time;
  // Each close look at pixels that have not changed turns up other doubtful things in them, none of which has arrived.
  const auto may_arrive = [&](const Box& box) {
    return is_surveying() || share_set(activity_, box) > parameters_.least_fill ||
           share_set(motion_.foreground, box) > parameters_.least_fill;
  };
  associate(tracks_, detections, motion_, may_arrive, parameters_);
  confidence_.update(tracks_, motion_.time, working_size());
  answered_ = true;
}

void Tracker::report_points(std::vector<Object>& objects) {
  std::erase_if(points_.targets(), [&](const PointTarget& point) {
    return std::ranges::any_of(tracks_,
                               [&](const Track& track) { return track.is_reported() && lies_on(point, track); });
  });
  for (PointTarget& point : points_.targets()) {
    if (!point.confirmed) continue;
    if (point.id == 0) point.id = ++last_id_;
    objects.push_back({.box = point.box().rescaled(working_size(), picture_),
                       .source = Source::motion,
                       .score = 0.5F,
                       .track = point.id});
  }
}

void Tracker::give_ids() {
  for (Track& track : tracks_) {
    // A box can stay behind on the scenery while its object walks on under a new id. That comes out within this time.
    const bool is_settled = track.id != 0 && motion_.time - track.born_at >= parameters_.lost_seconds;
    if (is_settled || !track.is_reported()) continue;
    if (const int id = inherit_id(track, tracks_, motion_); id != 0) track.id = id;
    for (PointTarget& point : points_.targets()) {
      if (track.id == 0 && lies_on(point, track)) track.id = std::exchange(point.id, 0);  // It has come nearer.
    }
    if (track.id == 0) track.id = ++last_id_;
  }
}

Object Tracker::object_of(const Track& track) const {
  Object object{.box = track.box().rescaled(working_size(), picture_), .source = Source::motion, .track = track.id};
  const Box step = Box{0, 0, track.filter.velocity().x, track.filter.velocity().y}.rescaled(working_size(), picture_);
  if (track.state == State::moving) object.velocity = {step.width, step.height};
  const DetectionHistory& history = track.history;
  // A label outlasts a miss or two, as long as the object's own pixels lead on.
  const bool has_label = track.is_named(parameters_) || history.mean_margin > 0 ||
                         ((history.detections == 0 || track.rest.remembered) && !history.votes.empty());
  if (has_label) {
    object.source = Source::network;
    object.label = track.label();
  }
  const float straightness = length_of(track.evidence.travel) / std::max(track.evidence.path, 1e-3F);
  object.score =
      has_label && history.detections > 0 ? history.score : std::clamp(0.5F + 0.4F * straightness, 0.0F, 1.0F);
  return object;
}

std::vector<Object> Tracker::finish(const std::vector<Region>& masks) {
  if (changed_ || answered_) {
    const auto timing = times_.measure("background");
    if (!answered_) confidence_.update(tracks_, motion_.time, working_size());
    Lifecycle lifecycle(motion_, sensor_.background(), clutter_, parameters_);
    lifecycle.update(tracks_, masks);
    std::vector<cv::Rect> occupied;
    for (Track& track : tracks_) {
      if (const std::optional<Box> held = lifecycle.ground_held_by(track))
        occupied.push_back(image::rect_of(*held, working_size()));
      const bool is_new_view =
          track.state != State::parked || track.state_since == motion_.time || track.history.seen_at == motion_.time;
      if (track.measured_at != motion_.time || !is_new_view) continue;
      track.reference = {motion_.grey(), track.box(), motion_.exposure};
      track.reference_foreground = track.state == State::parked ? cv::Mat() : motion_.foreground;
    }
    if (changed_) sensor_.learn(motion_, occupied);
    give_ids();
    learn_appearances(tracks_, motion_);
  }
  std::vector<Object> objects;
  for (const Track& track : tracks_) {
    if (track.is_reported()) objects.push_back(object_of(track));
  }
  report_points(objects);
  return objects;
}

}  // namespace stillwatch::track
