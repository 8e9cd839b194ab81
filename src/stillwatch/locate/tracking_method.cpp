#include "stillwatch/locate/tracking_method.h"

#include "stillwatch/distill/answers.h"
#include "stillwatch/distill/distiller.h"
#include "stillwatch/image/without_ipp.h"
#include "stillwatch/track/detector_scheduler.h"
#include "stillwatch/track/tracker.h"

namespace stillwatch::locate {

TrackingMethod::TrackingMethod(const TrackingOptions& options, Selection selection, Resources resources,
                               std::shared_ptr<distill::Distiller> distiller)
    : options_(options),
      selection_(std::move(selection)),
      resources_(std::move(resources)),
      threshold_(selection_.confidence.value_or(resources_.detector ? resources_.detector->usual_threshold() : 1),
                 selection_.confidence.has_value()),
      distiller_(std::move(distiller)) {
  options.check();
}

TrackingMethod::~TrackingMethod() = default;

std::vector<Object> TrackingMethod::look(const image::Frame& frame, bool reported) {
  const image::WithoutIpp without_ipp;
  if (const Size size = frame.picture->size(); !tracker_ || tracker_->picture_size() != size) {
    tracker_ =
        std::make_unique<track::Tracker>(size, tracker_ ? tracker_->last_id() : 0, resources_.pool, resources_.times);
    if (distiller_) distiller_->distrust(frame.time);
    if (resources_.detector)
      scheduler_ = std::make_unique<track::DetectorScheduler>(*resources_.detector, size, tracker_->working_size());
  }
  tracker_->advance(frame, selection_.masks);
  if (scheduler_ && tracker_->motion().restarted) scheduler_->request_survey();
  if (scheduler_) distiller_ ? consult_with_student(frame, reported) : consult(frame, reported);
  return tracker_->finish();
}

void TrackingMethod::consult(const image::Frame& frame, bool reported) {
  const std::optional<track::Mosaic> mosaic =
      scheduler_->plan(tracker_->tracks(), tracker_->clutter(), frame.time, reported, options_.budget);
  if (mosaic) ask(*mosaic, *frame.picture);
}

void TrackingMethod::consult_with_student(const image::Frame& frame, bool reported) {
  double budget = options_.budget;
  {
    const auto timing = resources_.times.measure("learn");
    budget = distiller_->continue_fitting(frame.time, budget, resources_.pool);
  }
  if (tracker_->motion().restarted) distiller_->distrust(frame.time);
  const distill::Student* student = distiller_->answering();
  const bool audit_due = distiller_->audit_due(frame.time) ||
                         (student != nullptr && distill::has_doubtful_cluster(tracker_->tracks(), frame.time));
  const bool only_unexplained = student != nullptr && !audit_due;
  track::Tracks shown = only_unexplained ? distill::unexplained_tracks(*tracker_) : tracker_->tracks();
  if (audit_due) shown = distill::all_in_doubt(std::move(shown));
  const std::optional<track::Mosaic> mosaic =
      scheduler_->plan(shown, tracker_->clutter(), frame.time, reported, budget);
  // A call that shows only the student's failures would not be a fair audit.
  const bool audits = mosaic && !only_unexplained;
  if (student != nullptr && !audits && tracker_->changed()) {
    const auto timing = resources_.times.measure("student");
    track::AdaptiveThreshold threshold(distill::Student::kThreshold, true);
    tracker_->apply(distill::student_detections(*student, *tracker_, *frame.picture), threshold);
  }
  if (mosaic) ask(*mosaic, *frame.picture);
  if (tracker_->changed() && (audits || distiller_->wants_sample(frame.time))) take_sample(frame, audits);
}

void TrackingMethod::take_sample(const image::Frame& frame, bool checked) {
  const auto timing = resources_.times.measure("learn");
  const track::Motion& motion = tracker_->motion();
  distill::PseudoLabelledFrame sample = distill::labels_from(tracker_->tracks(), motion);
  sample.changes = distill::changes_in(motion, tracker_->background(), *frame.picture,
                                       distiller_->object_size(sample, motion.size()));
  distill::hide_masked(sample, selection_.masks);
  distiller_->take(std::move(sample), frame.time, checked);
}

void TrackingMethod::ask(const track::Mosaic& mosaic, const image::Picture& picture) {
  const auto timing = resources_.times.measure("network");
  const Size working = tracker_->working_size();
  std::vector<Object> objects =
      mosaic.to_picture(resources_.detector->detect(mosaic.render(picture), threshold_.least_useful_score()));
  for (Object& object : objects) object.box = object.box.rescaled(picture.size(), working);
  const auto pixels_shown = [&](const Box& box) {
    const Box shown = box.rescaled(working, picture.size());
    return track::size_of(shown) * mosaic.scale_at(shown);
  };
  const bool is_survey = scheduler_->is_surveying(tracker_->motion().time);
  tracker_->apply({.objects = track::filter_detections(std::move(objects), selection_.furnishings, selection_.classes),
                   .pixels_shown = pixels_shown,
                   .is_survey = is_survey},
                  threshold_);
}

}  // namespace stillwatch::locate
