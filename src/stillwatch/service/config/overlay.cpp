#include "stillwatch/service/config/overlay.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "stillwatch/core/bounded_files.h"
#include "stillwatch/core/error.h"
#include "stillwatch/core/json.h"
#include "stillwatch/core/limits.h"
#include "stillwatch/core/versioned_json.h"
#include "stillwatch/service/config/camera_keys.h"
#include "stillwatch/service/store/data_folder.h"

namespace stillwatch::service {
namespace {

constexpr int kVersion = 1;
constexpr const char* kFileName = "cameras.json";
constexpr size_t kMaxAddedCameras = 256;

bool is_camera_address(std::string_view text) {
  constexpr std::string_view kDevice = "/dev/video";
  if (text.starts_with(kDevice)) {
    return text != kDevice && text.find_first_not_of("0123456789", kDevice.size()) == std::string_view::npos;
  }
  const std::optional<media::Url> url = media::Url::parse(text);
  constexpr std::array kSchemes = {"rtsp", "rtsps", "rtmp", "rtmps", "http", "https"};
  return url && std::ranges::contains(kSchemes, url->scheme()) && !text.ends_with("://");
}

CameraConfig camera_of(const Json& settings) {
  const Document document = Document::from_json(settings);
  const Section section(document, open_camera_keys());
  // Anything else would let a client read the machine's files.
  if (!is_camera_address(section.text("url").value_or(""))) {
    section.fail("url", "must start with rtsp://, rtsps://, rtmp://, http:// or https://, or be a /dev/video device");
  }
  CameraConfig camera = read_camera(section, ReadFor::serving);
  camera.added = true;
  return camera;
}

}  // namespace

Overlay Overlay::load(const std::filesystem::path& data) {
  const std::filesystem::path file = data / kFileName;
  Overlay overlay;
  if (!std::filesystem::exists(file)) return overlay;
  read_versioned_json(read_text(file, limits::kSettingsBytes), file, kVersion, [&](const Json& saved) {
    for (const Json& settings : saved.at("cameras")) {
      camera_of(settings);
      overlay.cameras_.push_back(json_text(settings));
    }
    for (const auto& [camera, layout] : saved.at("layouts").items()) overlay.set_layout(camera, layout);
  });
  return overlay;
}

void Overlay::save(const std::filesystem::path& data) const {
  Json saved = {{"version", kVersion}, {"cameras", Json::array()}, {"layouts", Json::object()}};
  for (const std::string& settings : cameras_) saved["cameras"].push_back(Json::parse(settings));
  for (const auto& [camera, layout] : layouts_) saved["layouts"][camera] = json_of(layout, 0);
  write_private_file(data / kFileName, json_text(saved) + "\n");
}

Config Overlay::on_top_of(Config config) const {
  for (const std::string& settings : cameras_) {
    CameraConfig camera = camera_of(Json::parse(settings));
    // A camera of the same name in the configuration file wins.
    if (config.camera(camera.settings.name) == nullptr) config.add(std::move(camera));
  }
  for (CameraConfig& camera : config.cameras) {
    const auto drawn = layouts_.find(camera.settings.name);
    if (drawn == layouts_.end()) continue;
    const std::vector<Region> fixed = std::exchange(camera.layout, drawn->second).privacy;
    camera.layout.privacy.insert_range(camera.layout.privacy.begin(), fixed);
  }
  config.check_rules();
  return config;
}

std::string Overlay::add_camera(const Json& settings, const Config& current) {
  require(cameras_.size() < kMaxAddedCameras, "at most {} cameras can be added this way", kMaxAddedCameras);
  Config trial = current;
  trial.add(camera_of(settings));
  const std::string& name = trial.cameras.back().settings.name;
  Json named = settings;
  named["name"] = name;
  cameras_.push_back(json_text(named));
  return name;
}

void Overlay::remove_camera(const std::string& name) {
  std::erase_if(cameras_, [&](const std::string& settings) { return Json::parse(settings).at("name") == name; });
  layouts_.erase(name);
}

void Overlay::set_layout(const std::string& camera, const Json& layout) {
  const Document document = Document::from_json(layout);
  const Section section(document, {"zones", "lines", "masks", "privacy", "fixed_privacy"});
  layouts_[camera] = read_layout(section, "zones", "lines");
}

}  // namespace stillwatch::service
