#include "stillwatch/service/cameras/analysis.h"

#include <spdlog/spdlog.h>

#include "stillwatch/events/clock.h"
#include "stillwatch/image/masked_picture.h"
#include "stillwatch/service/cameras/view.h"

namespace stillwatch::service {
namespace {

using events::Kind;

constexpr int kSnapshotSide = 640;
/// A camera that is always in a hurry still gets the detector this often, so that things are named under overload too.
constexpr double kMaxHurrySeconds = 5;

}  // namespace

Analysis::Analysis(const std::shared_ptr<const CameraPlan>& plan, Networks& networks)
    : seat_(networks.share().seat()),
      locator_(networks.locator().start(plan->config.settings.name, plan->config.settings.selection(), times_, seat_,
                                        plan->distillation)),
      tracks_(plan->config.settings.name),
      health_(plan->config.settings.frozen_after),
      state_{.since = events::clock_now()} {
  follow(plan);
}

void Analysis::follow(const std::shared_ptr<const CameraPlan>& plan) {
  const std::shared_ptr<const CameraPlan> before = std::exchange(state_.plan, plan);
  if (before == plan) return;
  locator_.set_masks(plan->config.layout.ignored());
  tracks_.configure(plan->config.layout, plan->rules);
  if (before && before->scene == plan->scene) return;
  classifier_.reset();
  state_.scene = plan->scene ? state_.scene.value_or(SceneState()) : std::optional<SceneState>();
}

Moment Analysis::look(const image::Frame& frame, double clock, bool hurried) {
  clock_ = state_.time = clock;
  state_.picture = frame.picture;
  ++state_.looks;
  locate(frame, hurried);
  {
    const auto timing = times_.measure("health");
    const events::Health::Verdict verdict = health_.look(frame, state_.located.objects);
    set_status(verdict.status);
    if (verdict.status == Kind::blind) state_.located.objects.clear();  // They are made of noise.
    if (verdict.moved) emit({.kind = Kind::moved});
  }
  read_scene(frame);
  for (events::Event& event : tracks_.update(state_.located, clock)) {
    if (event.kind == Kind::crossed) ++state_.crossings[{event.line, event.direction}];
    events_.push_back(std::move(event));
  }
  state_.tracks = tracks_.in_view();
  state_.zones = tracks_.occupancy();
  return finish();
}

Moment Analysis::lose(const std::string& reason, double clock) {
  clock_ = clock;
  state_.reason = reason;
  state_.located.objects.clear();
  state_.tracks = 0;
  state_.zones.clear();
  health_.restart();
  set_status(Kind::offline);
  set_scene({});
  classifier_.reset();
  return finish();
}

void Analysis::locate(const image::Frame& frame, bool hurried) {
  const bool has_time = !hurried || frame.time > offered_detector_at_ + kMaxHurrySeconds;
  const std::shared_ptr<const void> may_call = seat_ && has_time ? seat_->try_acquire() : nullptr;
  if (may_call) offered_detector_at_ = frame.time;
  locator_.set_budget(may_call ? state_.plan->config.settings.budget : 0);
  state_.located = locator_.look(frame, true);
  state_.learning = locator_.learning();
}

void Analysis::set_status(Kind status) {
  if (std::exchange(status_announced_, true) && status == state_.status) return;
  state_.status = status;
  state_.since = clock_;
  if (status != Kind::offline) state_.reason.clear();
  spdlog::log(status == Kind::online ? spdlog::level::info : spdlog::level::warn, "{} is {}{}{}",
              state_.plan->config.settings.name, name_of(status), state_.reason.empty() ? "" : ": ", state_.reason);
  emit({.kind = status, .reason = state_.reason});
}

void Analysis::read_scene(const image::Frame& frame) {
  if (!state_.plan->scene) return;
  if (state_.status != Kind::online) {
    classifier_.reset();
    set_scene({});
    return;
  }
  const auto timing = times_.measure("scene");
  if (!classifier_) classifier_.emplace(state_.plan->scene->model, state_.plan->scene->backbone);
  // A taught model has learned from stored frames, in which the privacy masks are black.
  const std::optional<scene::Reading> reading =
      classifier_->add(state_.plan->taught ? image::masked(frame, state_.plan->config.layout.privacy) : frame);
  if (!reading) return;
  const scene::Model& model = classifier_->model();
  SceneState scene{model.name_of(reading->steady.state), reading->steady.confidence()};
  for (size_t i = 0; i < model.states.size(); ++i)
    scene.probabilities[model.states[i]] = reading->steady.probabilities[i];
  set_scene(std::move(scene));
}

void Analysis::set_scene(SceneState scene) {
  if (!state_.scene) return;
  if (scene.label != state_.scene->label) emit({.kind = Kind::state, .state = scene.label});
  state_.scene = std::move(scene);
}

void Analysis::emit(events::Event event) {
  event.time = clock_;
  event.camera = state_.plan->config.settings.name;
  events::raise_alarms(event, state_.plan->rules);
  events_.push_back(std::move(event));
}

Moment Analysis::finish() {
  Moment moment{std::exchange(events_, {})};
  if (moment.events.empty() || !state_.picture) return moment;
  const auto timing = times_.measure("snapshot");
  std::vector<Object> subjects;
  for (const events::Event& event : moment.events) {
    if (event.object) subjects.push_back(*event.object);
  }
  moment.snapshot = jpeg_of(*state_.picture, state_.plan->config.layout, kSnapshotSide, subjects);
  return moment;
}

}  // namespace stillwatch::service
