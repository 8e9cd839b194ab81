#include "stillwatch/track/association.h"

#include <algorithm>
#include <ranges>

#include "stillwatch/core/assignment.h"

namespace stillwatch::track {
namespace {

class Association {
 public:
  Association(Tracks& tracks, const Detections& detections, const Motion& motion, const Parameters& parameters)
      : tracks_(tracks),
        detections_(detections),
        objects_(detections.objects),
        motion_(motion),
        parameters_(parameters),
        seen_(tracks.size()),
        matched_(objects_.size()) {
    for (const Detection& detection : objects_) appearances_.push_back(appearance_in(motion, detection.box));
  }

  void match(bool strong) {
    const auto gain = [&](int i, int j) {
      if (seen_[i] || matched_[j] || (objects_[j].margin >= 0) != strong) return 0.0;
      return affinity(tracks_[i], objects_[j], appearances_[j], strong ? parameters_.strong_iou : parameters_.weak_iou);
    };
    for (const auto [i, j] : best_assignment(std::ssize(seen_), std::ssize(objects_), gain)) {
      note_detection(tracks_[i], objects_[j]);
      seen_[i] = matched_[j] = true;
    }
  }

  void count_misses() {
    for (auto&& [track, seen] : std::views::zip(tracks_, seen_)) {
      if (seen || track.rest.covered || !detections_.was_shown(track)) continue;
      note_answer(track, parameters_.least_margin);
      ++track.history.misses;
      for (const Detection& bag : detections_.luggage) {
        if (track.history.detections == 0 && track.state == State::parked &&
            iou(bag.box, track.box()) > parameters_.weak_iou)
          track.history.votes[bag.label] += bag.score;
      }
    }
  }

  void start_candidates(const std::function<bool(const Box&)>& may_arrive) {
    for (const auto& [detection, matched] : std::views::zip(objects_, matched_)) {
      if (matched || !may_arrive(detection.box)) continue;
      note_detection(tracks_.emplace_back(detection.box, motion_.time), detection);
    }
  }

 private:
  double affinity(const Track& track, const Detection& detection, const Appearance& appearance, float least_iou) const {
    const Box box = track.box();
    const bool parked = track.state == State::parked;
    // The longer a box has only been predicted, the further off it may be.
    const auto unmeasured = static_cast<float>(motion_.time - track.measured_at);
    const float slack = parked ? 0 : parameters_.slack * (1 + 2 * unmeasured) * size_of(detection.box);
    const float overlap = iou(box.grown(slack, slack), detection.box.grown(slack, slack));
    const bool other_kind = track.is_named(parameters_) && is_person(track.label()) != is_person(detection.label);
    if (overlap < (track.rest.covered || other_kind ? 0.6F : least_iou)) return 0;
    const float unlike = track.appearance ? track.appearance->distance_to(appearance) : 0.5F;
    const float standing = track.is_reported() ? 1 : track.state == State::lost ? 0.8F : 0.5F;
    return standing * (overlap + 0.3F * detection.score + parameters_.appearance_weight * (1 - unlike));
  }

  void note_answer(Track& track, float margin) const {
    DetectionHistory& history = track.history;
    // What stands still is the same at every answer, so they all count alike.
    const float gain = history.detections == 0 ? 1
                       : track.state == State::parked
                           ? std::max(1.0F / (history.detections + 1), parameters_.margin_gain / 3)
                           : parameters_.margin_gain;
    history.mean_margin = std::lerp(history.mean_margin, margin, gain);
    history.asked_at = motion_.time;
    if (detections_.by_student) return;
    history.taught_at = motion_.time;
    history.taught_whole = history.taught_whole || !is_cut(track.box(), motion_.size());
  }

  /// A view counts by how large the object is in it, since a distant hatchback looks like a truck.
  void vote(DetectionHistory& history, const Detection& detection) const {
    const float weight = detection.score * detection.box.area();
    history.votes[detection.label] += detections_.by_student ? 1e-4F * weight : weight;
  }

  void note_detection(Track& track, const Detection& detection) const {
    DetectionHistory& history = track.history;
    const Box before = track.box();
    // An outline may be a piece of its object or hold its shadow, and a jump says nothing of the velocity.
    if (history.detections == 0 || iou(before, detection.box) < 0.3F) track.filter.place(detection.box);
    if (track.state == State::parked) {
      track.filter.coast(0.05F, parameters_);
      track.filter.correct(detection.box, parameters_.detection_noise);
      track.filter.stop();
    } else {
      track.filter.correct(detection.box, parameters_.detection_noise * (detection.margin < 0 ? 2 : 1));
    }
    const Box box = track.box();
    const Point step = step_between(before, box);
    if (iou(before, box) > 0.6F) track.rest.box = track.rest.box.moved(step.x, step.y);  // Jitter is not movement.
    if (history.detections == 0) track.origin = track.origin.moved(step.x, step.y);

    Outline& outline = track.outline;
    outline.detection_within.reset();
    if (outline.seen_at == motion_.time && iou(outline.box, box) > parameters_.outline_iou) {
      outline.detection_within =
          box.moved(-outline.box.left, -outline.box.top).scaled(1 / outline.box.width, 1 / outline.box.height);
    }
    if (track.state != State::parked) {
      outline.fill = share_set(motion_.foreground, box);
      track.rest.in_background = outline.fill < 2 * parameters_.least_fill;
    }
    note_answer(track, detection.margin);
    vote(history, detection);
    ++history.detections;
    history.misses = 0;
    history.score = detection.score;
    history.margin = detection.margin;
    history.seen_at = track.measured_at = motion_.time;
  }

  Tracks& tracks_;
  const Detections& detections_;
  const std::vector<Detection>& objects_;
  const Motion& motion_;
  const Parameters& parameters_;
  std::vector<Appearance> appearances_;
  std::vector<bool> seen_;
  std::vector<bool> matched_;
};

}  // namespace

void associate(Tracks& tracks, const Detections& detections, const Motion& motion,
               const std::function<bool(const Box&)>& may_arrive, const Parameters& parameters) {
  Association association(tracks, detections, motion, parameters);
  association.match(true);
  association.match(false);
  association.count_misses();
  association.start_candidates(may_arrive);
}

}  // namespace stillwatch::track
