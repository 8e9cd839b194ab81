#include "stillwatch/service/cameras/site.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <ranges>

#include "stillwatch/core/error.h"
#include "stillwatch/events/clock.h"
#include "stillwatch/pipeline/damaged_files.h"
#include "stillwatch/service/config/rule_checks.h"
#include "stillwatch/service/names.h"
#include "stillwatch/service/naming/names_folder.h"
#include "stillwatch/service/store/data_folder.h"

namespace stillwatch::service {
namespace fs = std::filesystem;
namespace {

void stop_all(const std::vector<std::shared_ptr<Camera>>& cameras) {
  for (const auto& camera : cameras) camera->close();
  for (const auto& camera : cameras) camera->stop();
}

void load_scene_model(CameraPlan& plan, const Config& config, Networks& networks, Site::OnDamage on_damage) {
  fs::path model = config.scene_model_of(plan.config);
  if (plan.setup.scene_is_taught && on_damage == Site::OnDamage::go_on) {
    // Read by itself first, since a backbone that fails to load is no fault of the file.
    const auto read = [&] { pipeline::SceneModel::read(model); };
    plan.setup.scene_is_taught = networks.has_scene_model(model) ||
                                 pipeline::load_or_set_aside(model, "Train the camera again in the page.", read);
    if (!plan.setup.scene_is_taught) model = plan.config.scene_model;
  }
  if (!model.empty()) plan.setup.scene = networks.scene_model(model);
}

void warn_of(const std::function<void()>& check) {
  try {
    check();
  } catch (const UsageError& error) {
    spdlog::warn("{}", error.what());
  }
}

}  // namespace

Site::Site(const Config& file, const Overlay& overlay, pipeline::Shard shard, Networks& networks,
           const Governor& governor, Recorder& recorder)
    : shard_(shard), networks_(networks), governor_(governor), recorder_(recorder) {
  apply(file, overlay, false);
}

Site::~Site() { stop_all(cameras_); }

std::vector<std::shared_ptr<const CameraPlan>> Site::plan(const Config& config, pipeline::Shard shard,
                                                          Networks& networks, OnDamage on_damage) {
  const auto has_lost_files = [&] { return on_damage == OnDamage::go_on && !set_aside_in(config.data).empty(); };
  const std::vector<std::string> names = names_in_use(config);
  const detect::Detector* detector = networks.locator().detector();
  std::vector<std::string> labels = detector != nullptr ? detector->labels() : std::vector<std::string>();
  labels.emplace_back(kUnnamed);
  labels.append_range(names);
  const bool lacks_names = has_lost_files();

  std::vector<std::shared_ptr<const CameraPlan>> plans;
  std::vector<std::string> states = {scene::kUnknown};
  for (const CameraConfig& camera : config.cameras) {
    // One that came through the API is known to this shard alone.
    if (!camera.added && !shard.takes(camera.settings.name)) continue;
    CameraPlan plan{camera, config.setup_of(camera), learned_file(config.data, camera.settings.name),
                    config.data / "certificates"};
    locate::Selection& selection = plan.config.settings.options.selection;
    const auto is_lost = [&](const std::string& kind) { return lacks_names && !std::ranges::contains(labels, kind); };
    if (std::erase_if(selection.classes, is_lost) > 0) {
      spdlog::warn("{}\"classes\" has a name that is unknown now, so all classes are reported", camera.where);
      selection.classes.clear();
    }
    try {
      StageTimes unused;
      networks.locator().start(camera.settings.name, selection, unused);
      load_scene_model(plan, config, networks, on_damage);
    } catch (const UsageError& error) {
      throw UsageError("{}{}", camera.where, error.what());
    }
    if (plan.setup.scene) states.append_range(plan.setup.scene->model->states);
    plans.push_back(std::make_shared<CameraPlan>(std::move(plan)));
  }
  // More names and the first states may be taught later, and other shards have other models.
  const bool lenient = has_lost_files();
  const auto check = [&](bool may_come, const std::function<void()>& one) {
    may_come || lenient ? warn_of(one) : one();
  };
  check(!names.empty() || !config.networks.names.empty(), [&] { check_labels(config, labels); });
  check(false, [&] { check_classes(config, names); });
  if (shard.count == 1) check(states.size() == 1, [&] { check_states(config, states); });
  return plans;
}

std::vector<std::shared_ptr<const Camera>> Site::cameras() const {
  const std::lock_guard lock(mutex_);
  return {cameras_.begin(), cameras_.end()};
}

std::vector<CameraState> Site::states() const {
  std::vector<CameraState> states;
  for (const auto& one : cameras()) states.push_back(one->state());
  return states;
}

std::shared_ptr<const Camera> Site::camera(const std::string& name) const {
  const std::string id = id_of(name);
  for (const auto& one : cameras()) {
    if (one->plan()->config.id == id) return one;
  }
  return nullptr;
}

StoredPrivacy Site::stored_privacy() const {
  const std::lock_guard lock(mutex_);
  return privacy_;
}

std::optional<Size> Site::picture_size(const std::string& name) const {
  if (const std::optional<Size> recorded = recorder_.history().picture_size(name)) return recorded;
  const std::shared_ptr<const Camera> running = camera(name);
  const CameraState state = running ? running->state() : CameraState();
  return state.picture ? std::optional(state.located.size) : std::nullopt;
}

bool Site::is_privacy_unknown() const {
  const std::lock_guard lock(mutex_);
  return privacy_.unknown;
}

void Site::set_file(const Config& file, const std::function<void()>& accepted) {
  const std::lock_guard lock(changing_);
  apply(file, overlay_.is_complete() ? overlay_ : Overlay::recover(file.data), false, accepted);
}

void Site::change(const std::function<void(Overlay&, const Config&)>& edit) {
  const std::lock_guard lock(changing_);
  Overlay overlay = overlay_;
  edit(overlay, overlay_.on_top_of(file_));
  apply(file_, overlay, true);
}

void Site::apply(const Config& file, Overlay overlay, bool edited, const std::function<void()>& accepted) {
  overlay.follow_cameras(file);
  const bool has_new_roster = overlay.take_unsaved() && overlay.is_complete();
  const Config config = overlay.on_top_of(file);
  const auto plans = plan(config, shard_, networks_, OnDamage::go_on);
  std::vector<std::shared_ptr<Camera>> ending = cameras_;
  std::vector<std::shared_ptr<Camera>> starting;
  std::vector<std::shared_ptr<Camera>> all;
  for (const auto& plan : plans) {
    const auto same = std::ranges::find_if(
        ending, [&](const auto& camera) { return camera->plan()->config.settings == plan->config.settings; });
    if (same == ending.end()) {
      all.push_back(starting.emplace_back(std::make_shared<Camera>(plan, networks_, governor_, recorder_)));
    } else {
      all.push_back(*same);
      ending.erase(same);
    }
  }
  try {
    if (edited || has_new_roster) overlay.save(file.data);
  } catch (const std::exception& error) {
    if (edited) throw;
    spdlog::debug("the cameras' sources are not kept: {}", error.what());
  }
  accepted();

  file_ = file;
  overlay_ = overlay;
  for (const auto& [camera, plan] : std::views::zip(all, plans)) camera->follow(plan);
  {
    const std::lock_guard lock(mutex_);
    cameras_ = std::move(all);
    privacy_ = {.masks = overlay.privacy_by_name(config),
                .size_of = std::bind_front(&Site::picture_size, this),
                .unknown = !overlay.is_complete()};
  }
  stop_all(ending);  // First, since a device serves one reader at a time.
  for (const auto& camera : starting) camera->start();
  if (overlay.is_complete()) retire_absent();
}

void Site::retire_absent() {
  for (auto& [name, memory] : recorder_.memories()) {
    if ((memory.tracks.empty() && !memory.picture) || camera(name)) continue;
    Moment ends{pipeline::CameraPipeline::retire(name, memory, events::clock_now())};
    recorder_.add(name, std::move(ends), std::move(memory));
  }
}

}  // namespace stillwatch::service
