#include "stillwatch/locate/tracking_method.h"

#include "stillwatch/distill/answers.h"
#include "stillwatch/distill/distiller.h"
#include "stillwatch/image/without_ipp.h"
#include "stillwatch/track/detection_filter.h"
#include "stillwatch/track/detector_scheduler.h"
#include "stillwatch/track/tracker.h"

namespace stillwatch::locate {

TrackingMethod::TrackingMethod(const TrackingOptions& options, Selection selection, Resources resources,
                               std::shared_ptr<distill::Distiller> distiller)
    : options_(options),
      selection_(std::move(selection)),
      resources_(std::move(resources)),
      distiller_(std::move(distiller)) {
  options.check();
  if (distiller_) distiller_->hide(selection_.masks);
}

TrackingMethod::~TrackingMethod() = default;

void TrackingMethod::set_masks(const std::vector<Region>& masks) {
  selection_.masks = masks;
  if (distiller_) distiller_->hide(masks);
}

void TrackingMethod::resume(int last_id, const std::vector<Object>& standing) {
  last_id_before_ = last_id;
  standing_ = standing;
}

bool TrackingMethod::has_surveyed() const { return !resources_.detector || (tracker_ && !tracker_->is_surveying()); }

std::vector<Object> TrackingMethod::look(const image::Frame& frame) {
  const image::WithoutIpp without_ipp;
  if (const Size size = frame.picture->size(); !tracker_ || tracker_->picture_size() != size) {
    tracker_ = std::make_unique<track::Tracker>(size, tracker_ ? tracker_->last_id() : last_id_before_,
                                                track::Parameters(), resources_.pool, resources_.times);
    if (distiller_) distiller_->distrust(frame.time);
    if (resources_.detector) scheduler_ = std::make_unique<track::DetectorScheduler>(*resources_.detector);
  }
  tracker_->advance(frame);
  tracker_->adopt(std::exchange(standing_, {}));
  if (scheduler_) distiller_ ? consult_with_student(frame) : consult(frame);
  return tracker_->finish(selection_.masks);
}

void TrackingMethod::consult(const image::Frame& frame) {
  if (const std::optional mosaic = scheduler_->plan(*tracker_, track::usual_urgency, options_.budget))
    ask(*mosaic, *frame.picture);
}

void TrackingMethod::consult_with_student(const image::Frame& frame) {
  double budget = options_.budget;
  {
    const auto timing = resources_.times.measure("learn");
    budget = distiller_->continue_fitting(frame.time, budget, resources_.pool);
  }
  if (tracker_->motion().restarted) distiller_->distrust(frame.time);
  const distill::Student* student = distiller_->answering();
  const bool audit_due =
      distiller_->audit_due(frame.time) || (student != nullptr && distill::has_doubtful_cluster(*tracker_));
  const bool only_unexplained = student != nullptr && !audit_due;
  const track::Urgency urgency = only_unexplained ? distill::urgency_beside_student
                                 : audit_due      ? distill::urgency_in_audit
                                                  : track::usual_urgency;
  const std::optional<track::Mosaic> mosaic = scheduler_->plan(*tracker_, urgency, budget);
  // A call that shows only the student's failures would not be a fair audit.
  const bool audits = mosaic && !only_unexplained;
  if (student != nullptr && !mosaic && tracker_->changed()) {
    const auto timing = resources_.times.measure("student");
    tracker_->apply(distill::student_detections(*student, *tracker_, *frame.picture));
  }
  if (mosaic) ask(*mosaic, *frame.picture);
  if (tracker_->changed() && (audits || distiller_->wants_sample(frame.time))) take_sample(frame, audits);
}

void TrackingMethod::take_sample(const image::Frame& frame, bool checked) {
  const auto timing = resources_.times.measure("learn");
  const track::Motion& motion = tracker_->motion();
  distill::PseudoLabelledFrame sample = distill::labels_from(*tracker_);
  sample.changes = distill::changes_in(motion, tracker_->background(), *frame.picture,
                                       distiller_->object_size(sample, motion.size()));
  distill::hide_masked(sample, selection_.masks);
  distiller_->take(std::move(sample), frame.time, checked);
}

void TrackingMethod::ask(const track::Mosaic& mosaic, const image::Picture& picture) {
  const auto timing = resources_.times.measure("network");
  const Size working = tracker_->working_size();
  std::vector<std::string> classes = selection_.classes;
  classes.append_range(watched_for_);
  const track::DetectionFilter filter{selection_.confidence.value_or(resources_.detector->usual_threshold()),
                                      selection_.confidence.has_value(), selection_.furnishings, classes};
  std::vector<Object> objects = mosaic.to_picture(
      resources_.detector->detect(mosaic.render(picture), filter.least_score(tracker_->parameters())));
  for (Object& object : objects) object.box = object.box.rescaled(picture.size(), working);
  track::Detections detections = filter.apply(std::move(objects), working, tracker_->parameters());
  detections.was_shown = [&](const track::Track& track) {
    return mosaic.scale_at(track.box().rescaled(working, picture.size())) > 0;
  };
  tracker_->apply(detections);
}

}  // namespace stillwatch::locate
