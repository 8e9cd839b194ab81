#include "stillwatch/service/config/recorded_camera.h"

#include <spdlog/spdlog.h>

#include <ranges>

#include "stillwatch/core/error.h"
#include "stillwatch/pipeline/camera/scene_model.h"
#include "stillwatch/service/config/overlay.h"
#include "stillwatch/service/config/section.h"

namespace stillwatch::service {
namespace {

const CameraConfig& choose_camera(const Config& config, const std::string& file, const std::string& wanted,
                                  const std::string& input) {
  require(!config.cameras.empty(), "{} has no [[camera]]", file);
  if (wanted.empty() && config.cameras.size() == 1) return config.cameras.front();
  const std::string name = wanted.empty() ? std::filesystem::path(input).stem().string() : wanted;
  if (const CameraConfig* camera = config.camera(name)) return *camera;
  require(!wanted.empty(), "{} has several cameras; choose one with `camera`", file);
  const auto names = config.cameras | std::views::transform([](const CameraConfig& one) { return one.settings.name; });
  throw UsageError("{} has no camera \"{}\"{}", file, name, suggestion(name, {std::from_range, names}));
}

std::shared_ptr<const pipeline::SceneModel> load_scene(const std::filesystem::path& file,
                                                       nets::RuntimeOptions runtime) {
  if (file.empty()) return nullptr;
  if (!std::filesystem::exists(file)) {  // A configuration is often copied to where the recordings are.
    spdlog::warn("there will be no scene states, since {} does not exist", file.string());
    return nullptr;
  }
  pipeline::SceneModel scene = pipeline::SceneModel::read(file);
  runtime.threads = 1;
  scene.backbone = scene.model->backbone.load(runtime);
  return std::make_shared<const pipeline::SceneModel>(std::move(scene));
}

}  // namespace

pipeline::LocateOptions options_of_camera(const std::filesystem::path& file, const std::string& camera,
                                          const pipeline::GivenOptions& given, const pipeline::LocateJob& job) {
  const Config written = read_config(file, ReadFor::counting);
  Overlay overlay = Overlay::load(written.data);
  overlay.follow_cameras(written);
  Config site = overlay.on_top_of(written);
  CameraConfig chosen = choose_camera(site, file.string(), camera, job.inputs.front());

  pipeline::LocateOptions options = given.values;
  config::assign(options.fields(), site_fields(site.networks));
  config::assign(options.fields(), camera_fields(chosen.settings.options));
  options = given.on_top_of(options);
  options.setup = site.setup_of(chosen);
  // Scene states show only as events.
  if (!job.counting.events.empty())
    options.setup.scene = load_scene(site.scene_model_of(chosen), options.detector.runtime);
  return options;
}

}  // namespace stillwatch::service
