#include "stillwatch/service/cameras/site.h"

#include <algorithm>
#include <ranges>

#include "stillwatch/core/error.h"
#include "stillwatch/service/names.h"
#include "stillwatch/service/naming/names_folder.h"

namespace stillwatch::service {
namespace fs = std::filesystem;
namespace {

void stop_all(const std::vector<std::shared_ptr<Camera>>& cameras) {
  for (const auto& camera : cameras) camera->close();
  for (const auto& camera : cameras) camera->stop();
}

}  // namespace

Site::Site(const Config& file, pipeline::Shard shard, Networks& networks, const Governor& governor, Recorder& recorder)
    : shard_(shard), networks_(networks), governor_(governor), recorder_(recorder) {
  apply(file, Overlay::load(file.data), false);
}

Site::~Site() { stop_all(cameras_); }

std::vector<std::shared_ptr<const CameraPlan>> Site::plan(const Config& config, pipeline::Shard shard,
                                                          Networks& networks) {
  std::vector<std::shared_ptr<const CameraPlan>> plans;
  std::vector<std::string> states = {scene::kUnknown};
  for (const CameraConfig& camera : config.cameras) {
    // One that came through the API is known to this shard alone.
    if (!camera.added && !shard.takes(camera.settings.name)) continue;
    CameraPlan plan{camera, config.setup_of(camera), config.data / "learned" / (camera.id + ".student")};
    std::shared_ptr<const pipeline::SceneModel>& scene = plan.setup.scene;
    try {
      StageTimes unused;
      networks.locator().start(camera.settings.name, camera.settings.options.selection, unused);
      if (const fs::path model = config.scene_model_of(camera); !model.empty()) scene = networks.scene_model(model);
    } catch (const UsageError& error) {
      throw UsageError("{}{}", camera.where, error.what());
    }
    if (scene) states.append_range(scene->model->states);
    plans.push_back(std::make_shared<CameraPlan>(std::move(plan)));
  }
  // Labels cannot be checked where discovered names may come later, nor states where other shards have other models.
  if (!uses_names(config)) {
    const detect::Detector* detector = networks.locator().detector();
    std::vector<std::string> labels = detector != nullptr ? detector->labels() : std::vector<std::string>();
    labels.emplace_back(locate::kUnnamed);
    config.check_labels(labels);
  }
  if (shard.count == 1 && states.size() > 1) config.check_states(states);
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

void Site::set_file(const Config& file) {
  const std::lock_guard lock(changing_);
  apply(file, overlay_, false);
}

void Site::change(const std::function<void(Overlay&, const Config&)>& edit) {
  const std::lock_guard lock(changing_);
  Overlay overlay = overlay_;
  edit(overlay, overlay_.on_top_of(file_));
  apply(file_, overlay, true);
}

void Site::apply(const Config& file, const Overlay& overlay, bool save) {
  const auto plans = plan(overlay.on_top_of(file), shard_, networks_);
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
  if (save) overlay.save(file.data);

  file_ = file;
  overlay_ = overlay;
  for (const auto& [camera, plan] : std::views::zip(all, plans)) camera->follow(plan);
  {
    const std::lock_guard lock(mutex_);
    cameras_ = std::move(all);
  }
  stop_all(ending);  // First, since a device serves one reader at a time.
  for (const auto& camera : starting) camera->start();
}

}  // namespace stillwatch::service
