#include "stillwatch/service/teaching/fitting.h"

#include "stillwatch/events/clock.h"
#include "stillwatch/measure/class_score.h"
#include "stillwatch/scene/refeeding.h"
#include "stillwatch/service/teaching/frame_file.h"

namespace stillwatch::service {
namespace {

/// With fewer labels, a slower backbone could win by one lucky frame, and then slow down every later one.
constexpr int kLabelsToCompareBackbones = 100;

std::vector<scene::Lesson> lessons_after(int id, const Fitting& fitting) {
  std::vector<scene::Lesson> lessons;
  for (const LabelSet::Frame& frame : fitting.label_set.frames) {
    if (frame.state.empty() || frame.label_id < id) continue;
    const std::filesystem::path file = fitting.folder.frame(frame.id);
    lessons.push_back({file, frame.state, [file, &fitting](const auto& options, const auto& visit) {
                         visit(read_frame(file, fitting.privacy, options.motion));
                       }});
  }
  return lessons;
}

scene::LessonOptions reading_of(const Fitting& fitting) {
  return {.region = fitting.label_set.region,
          .runtime = fitting.runtime,
          .meter = thread_cpu_seconds,
          .progress = fitting.runtime.progress};
}

LabelSet::Model report_of(const scene::Model& model) {
  return {
      .time = events::clock_now(), .states = model.states, .backbone = model.backbone.name, .accuracy = model.accuracy};
}

}  // namespace

Fitted train_model(const Fitting& fitting) {
  scene::Lessons lessons(lessons_after(0, fitting), reading_of(fitting));
  scene::TrainOptions options;
  if (fitting.label_set.labels() < kLabelsToCompareBackbones) options.backbones.resize(1);
  const scene::Training training = scene::train(lessons, lessons.all(), options);
  const scene::Model& model = training.model;
  measure::ClassScore score;
  for (const scene::Guess& guess : training.held_out) {
    score.add(model.states[guess.state], model.name_of(guess.answer.state), guess.answer.confidence());
  }
  Fitted fitted{model, report_of(model)};
  fitted.report.confusion = score.confusion();
  fitted.report.thin_states = training.thin_states;
  return fitted;
}

Fitted refeed_model(const Fitting& fitting) {
  const int id = fitting.label_set.current->id;
  std::vector<scene::Lesson> lessons = lessons_after(id, fitting);
  if (lessons.empty()) return {.outcome = fit::Refeed::Outcome::not_needed};
  // Someone who points out a mistake expects it to be learned, however many other answers were right.
  const scene::Refeeding result = scene::refeed(scene::Model::load(fitting.folder.model(id)), std::move(lessons),
                                                reading_of(fitting), {.quality = 1});
  return {result.model, result.model ? report_of(*result.model) : LabelSet::Model(), result.gate.outcome};
}

}  // namespace stillwatch::service
