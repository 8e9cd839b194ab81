#include "stillwatch/service/cameras/networks.h"

#include <algorithm>

namespace stillwatch::service {
namespace {

/// More threads cut a detector call's latency, but concurrent calls give more throughput.
int threads_per_call(int threads) { return std::clamp(threads / 2, 1, 4); }

pipeline::LocateOptions for_one_call(pipeline::LocateOptions options, int threads, const Progress& progress) {
  options.detector.runtime.threads = threads_per_call(threads);
  options.detector.runtime.progress = progress;
  return options;
}

}  // namespace

Networks::Networks(const pipeline::LocateOptions& options, const Progress& progress)
    : threads_(std::min(options.detector.runtime.threads, available_cores())),
      locator_(for_one_call(options, threads_, progress)),
      share_(locator_.shared_detector(), std::max((threads_ - 1) / threads_per_call(threads_), 1),
             threads_per_call(threads_)) {}

nets::RuntimeOptions Networks::runtime() const {
  nets::RuntimeOptions runtime = locator_.options().detector.runtime;
  runtime.threads = 1;
  return runtime;
}

bool Networks::has_scene_model(const std::filesystem::path& file) {
  const std::lock_guard lock(mutex_);
  const auto known = scene_models_[file].lock();
  std::error_code unknown;
  return known && known->written == std::filesystem::last_write_time(file, unknown);
}

std::shared_ptr<const pipeline::SceneModel> Networks::scene_model(const std::filesystem::path& file) {
  const std::lock_guard lock(mutex_);
  const auto written = std::filesystem::last_write_time(file);
  if (auto known = scene_models_[file].lock(); known && known->written == written) return known;
  pipeline::SceneModel loaded = pipeline::SceneModel::read(file);
  for (const auto& [path, entry] : scene_models_) {
    const auto other = entry.lock();
    if (other && other->model->backbone == loaded.model->backbone) loaded.backbone = other->backbone;
  }
  if (!loaded.backbone) loaded.backbone = loaded.model->backbone.load(runtime());
  auto shared = std::make_shared<const pipeline::SceneModel>(std::move(loaded));
  scene_models_[file] = shared;
  return shared;
}

}  // namespace stillwatch::service
