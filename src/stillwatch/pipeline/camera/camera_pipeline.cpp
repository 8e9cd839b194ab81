#include "stillwatch/pipeline/camera/camera_pipeline.h"

#include <ranges>

#include "stillwatch/events/clock.h"
#include "stillwatch/image/masked_picture.h"
#include "stillwatch/pipeline/camera/scene_model.h"

namespace stillwatch::pipeline {

using events::Kind;

CameraPipeline::CameraPipeline(CameraLocator locator, std::optional<events::Health> health, CameraSetup setup,
                               bool live, StageTimes& times)
    : locator_(std::move(locator)),
      own_masks_(locator_.masks()),
      health_(std::move(health)),
      tracks_(setup.name),
      times_(&times),
      view_(live ? CameraView{.since = events::clock_now()} : CameraView{.status = Kind::online, .reason = ""}),
      status_announced_(!live) {
  configure(std::move(setup));
}

void CameraPipeline::configure(CameraSetup setup) {
  if (setup.scene != setup_.scene) {
    classifier_.reset();
    view_.scene = setup.scene ? view_.scene.value_or(SceneState()) : std::optional<SceneState>();
  }
  if (carried_ && setup.layout.privacy != setup_.layout.privacy) carried_->views = ViewKeeper();
  setup_ = std::move(setup);
  std::vector<Region> masks = own_masks_;
  masks.append_range(setup_.layout.ignored());
  locator_.set_masks(std::move(masks));
  std::vector<std::string> labels;
  for (const events::Rule& rule : setup_.rules) {
    if (rule.covers(setup_.name)) labels.append_range(rule.labels);
  }
  locator_.watch_for(labels);
  tracks_.configure(setup_.layout, setup_.rules);
}

CameraPipeline::Events CameraPipeline::look(const image::Frame& frame, double clock,
                                            const std::function<void()>& detected) {
  clock_ = view_.time = clock;
  view_.picture = frame.picture;
  if (view_.looks++ == 0 && carried_) seed_tracks(frame);
  view_.located = locator_.look(frame);
  if (detected) detected();
  view_.learning = locator_.learning();
  check_health(frame);
  read_scene(frame);
  const std::set<int> stood_there = carried_ ? carry_on(frame) : std::set<int>();
  for (events::Event& event : tracks_.update(view_.located, clock, stood_there)) {
    if (event.kind == Kind::crossed) ++view_.crossings[{event.line, event.direction}];
    events_.push_back(std::move(event));
  }
  view_.tracks = tracks_.in_view();
  view_.zones = tracks_.occupancy();
  return std::exchange(events_, {});
}

CameraPipeline::Events CameraPipeline::lose(const std::string& reason, double clock) {
  clock_ = clock;
  view_.reason = reason;
  view_.located.objects.clear();
  view_.tracks = 0;
  view_.zones.clear();
  if (health_) health_->restart();
  set_status(Kind::offline);
  set_scene({});
  classifier_.reset();
  return std::exchange(events_, {});
}

void CameraPipeline::check_health(const image::Frame& frame) {
  if (!health_) {
    set_status(Kind::online);
    return;
  }
  const auto timing = times_->measure("health");
  const events::Health::Verdict verdict = health_->look(frame, view_.located.objects);
  set_status(verdict.status);
  // Objects in a blind (covered or dark) picture are only sensor noise.
  if (verdict.status == Kind::blind) view_.dropped_while_blind += std::ssize(std::exchange(view_.located.objects, {}));
  if (verdict.moved) emit({.kind = Kind::moved});
}

void CameraPipeline::set_status(Kind status) {
  if (std::exchange(status_announced_, true) && status == view_.status) return;
  view_.status = status;
  view_.since = clock_;
  if (status != Kind::offline) view_.reason.clear();
  emit({.kind = status, .reason = view_.reason});
}

void CameraPipeline::read_scene(const image::Frame& frame) {
  if (!setup_.scene) return;
  if (view_.status != Kind::online) {
    classifier_.reset();
    set_scene({});
    return;
  }
  const auto timing = times_->measure("scene");
  if (!classifier_) classifier_.emplace(setup_.scene->model, setup_.scene->backbone);
  const std::optional<scene::Reading> reading =
      classifier_->add(setup_.scene_is_taught ? image::masked(frame, setup_.layout.privacy) : frame);
  if (!reading) return;
  const scene::Model& model = classifier_->model();
  set_scene({model.name_of(reading->steady.state),
             reading->steady.confidence(),
             {std::from_range, std::views::zip(model.states, reading->steady.probabilities)}});
}

void CameraPipeline::set_scene(SceneState scene) {
  if (!view_.scene) return;
  if (scene.label != view_.scene->label) emit({.kind = Kind::state, .state = scene.label});
  view_.scene = std::move(scene);
}

void CameraPipeline::emit(events::Event event) {
  event.time = clock_;
  event.camera = setup_.name;
  const bool is_repeated = carried_ && carried_->was_so_before(event);
  if (!is_repeated) events::raise_alarms(event, setup_.rules);
  if (!is_repeated || event.kind != Kind::state) events_.push_back(std::move(event));
}

}  // namespace stillwatch::pipeline
