#include "stillwatch/locate/tracking_method.h"

#include "stillwatch/core/error.h"
#include "stillwatch/image/without_ipp.h"
#include "stillwatch/locate/student/answers.h"
#include "stillwatch/locate/student/school.h"
#include "stillwatch/locate/tracking/attention.h"
#include "stillwatch/locate/tracking/tracker.h"

namespace stillwatch::locate {

void TrackingOptions::check() const {
  require(budget > 0, "--budget must be above 0");
  require(looks > 0 && looks <= 1000, "--looks must be above 0 and at most 1000");
}

TrackingMethod::TrackingMethod(const TrackingOptions& options, Selection selection, Resources resources,
                               std::shared_ptr<School> school)
    : options_(options),
      selection_(std::move(selection)),
      resources_(std::move(resources)),
      bar_(selection_.confidence.value_or(resources_.detector ? resources_.detector->usual_threshold() : 1),
           selection_.confidence.has_value()),
      school_(std::move(school)) {
  options.check();
}

TrackingMethod::~TrackingMethod() = default;

std::vector<Object> TrackingMethod::look(const image::Frame& frame, bool reported) {
  const image::WithoutIpp without_ipp;
  if (const Size size = frame.picture->size(); !tracker_ || tracker_->picture_size() != size) {
    tracker_ = std::make_unique<Tracker>(size, tracker_ ? tracker_->last_id() : 0, resources_.pool, resources_.times);
    if (school_) school_->distrust(frame.time);
    if (resources_.detector)
      attention_ = std::make_unique<Attention>(*resources_.detector, size, tracker_->working_size());
  }
  tracker_->advance(frame, selection_);
  if (attention_ && tracker_->motion().restarted) attention_->request_survey();
  if (attention_) school_ ? consult_with_school(frame, reported) : consult(frame, reported);
  return tracker_->finish();
}

void TrackingMethod::consult(const image::Frame& frame, bool reported) {
  const std::optional<Mosaic> mosaic =
      attention_->plan(tracker_->tracks(), tracker_->restlessness(), frame.time, reported, options_.budget);
  if (mosaic) ask(*mosaic, *frame.picture);
}

void TrackingMethod::consult_with_school(const image::Frame& frame, bool reported) {
  double budget = options_.budget;
  {
    const auto timing = resources_.times.measure("learn");
    budget = school_->study(frame.time, budget, resources_.pool);
  }
  if (tracker_->motion().restarted) school_->distrust(frame.time);
  const Student* student = school_->answering();
  const bool audit_due =
      school_->audit_due(frame.time) || (student != nullptr && has_doubtful_cluster(tracker_->tracks(), frame.time));
  const bool only_questions = student != nullptr && !audit_due;
  Tracks shown = only_questions ? unexplained_tracks(*tracker_) : tracker_->tracks();
  if (audit_due) shown = all_in_doubt(std::move(shown));
  const std::optional<Mosaic> mosaic = attention_->plan(shown, tracker_->restlessness(), frame.time, reported, budget);
  // A question shows only what the student failed at, so it would be no fair audit.
  const bool audits = mosaic && !only_questions;
  if (student != nullptr && !audits && tracker_->changed()) {
    const auto timing = resources_.times.measure("student");
    ScoreBar bar(Student::kThreshold, true);
    tracker_->apply(student_sightings(*student, *tracker_, *frame.picture), bar);
  }
  if (mosaic) ask(*mosaic, *frame.picture);
  if (tracker_->changed() && (audits || school_->wants_lesson(frame.time))) take_lesson(frame, audits);
}

void TrackingMethod::take_lesson(const image::Frame& frame, bool checked) {
  const auto timing = resources_.times.measure("learn");
  const Motion& motion = tracker_->motion();
  Lesson lesson = labels_from(tracker_->tracks(), motion);
  lesson.changes =
      changes_in(motion, tracker_->background(), *frame.picture, school_->object_size(lesson, motion.size()));
  hide_masked(lesson, selection_.masks);
  school_->take(std::move(lesson), frame.time, checked);
}

void TrackingMethod::ask(const Mosaic& mosaic, const image::Picture& picture) {
  const auto timing = resources_.times.measure("network");
  const Size working = tracker_->working_size();
  std::vector<Object> objects =
      mosaic.to_picture(resources_.detector->detect(mosaic.render(picture), bar_.least_useful_score()));
  for (Object& object : objects) object.box = object.box.rescaled(picture.size(), working);
  const auto pixels_shown = [&](const Box& box) {
    const Box shown = box.rescaled(working, picture.size());
    return size_of(shown) * mosaic.scale_at(shown);
  };
  const bool is_survey = attention_->is_surveying(tracker_->motion().time);
  tracker_->apply(
      {.objects = tidy_sightings(std::move(objects), selection_), .pixels_shown = pixels_shown, .is_survey = is_survey},
      bar_);
}

}  // namespace stillwatch::locate
