#include "stillwatch/service/cameras/networks.h"

#include <algorithm>

namespace stillwatch::service {
namespace {

/// More threads to a call shorten it, but side by side calls use the cores better.
int threads_per_call(int threads) { return std::clamp(threads / 2, 1, 4); }

pipeline::LocateOptions locate_options(const NetworkConfig& config, int threads, const Progress& progress) {
  return {.detector = {.name = config.detector,
                       .runtime = {config.precision, config.device, threads_per_call(threads), config.models, progress},
                       .family = config.detector_family,
                       .labels = config.labels},
          .names = config.names};
}

}  // namespace

Networks::Networks(const NetworkConfig& config, const Progress& progress)
    : threads_(std::min(config.threads.value_or(available_cores()), available_cores())),
      locator_(locate_options(config, threads_, progress)),
      share_(locator_.shared_detector(), std::max((threads_ - 1) / threads_per_call(threads_), 1),
             threads_per_call(threads_)) {}

nets::RuntimeOptions Networks::runtime() const {
  nets::RuntimeOptions runtime = locator_.options().detector.runtime;
  runtime.threads = 1;
  return runtime;
}

std::shared_ptr<const SceneModel> Networks::scene_model(const std::filesystem::path& file) {
  const std::lock_guard lock(mutex_);
  const auto written = std::filesystem::last_write_time(file);
  if (auto known = scene_models_[file].lock(); known && known->written == written) return known;
  SceneModel loaded{std::make_shared<scene::Model>(scene::Model::load(file, scene::Model::Part::without_examples)),
                    nullptr, written};
  for (const auto& [path, entry] : scene_models_) {
    const auto other = entry.lock();
    if (other && other->model->backbone == loaded.model->backbone) loaded.backbone = other->backbone;
  }
  if (!loaded.backbone) loaded.backbone = loaded.model->backbone.load(runtime());
  auto shared = std::make_shared<const SceneModel>(std::move(loaded));
  scene_models_[file] = shared;
  return shared;
}

}  // namespace stillwatch::service
