#include "stillwatch/service/config/overlay.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <ranges>

#include "stillwatch/core/bounded_files.h"
#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/core/json.h"
#include "stillwatch/core/limits.h"
#include "stillwatch/core/versioned_json.h"
#include "stillwatch/pipeline/damaged_files.h"
#include "stillwatch/service/config/camera_keys.h"
#include "stillwatch/service/config/rule_checks.h"
#include "stillwatch/service/store/data_folder.h"

namespace stillwatch::service {
namespace {

constexpr int kVersion = 1;
constexpr const char* kFileName = "cameras.json";
constexpr const char* kMasksRemedy =
    "It may hold privacy masks, so no picture is shown or stored until you mend it and move it back, or move it out of "
    "the data folder to go on without what was set in the page. Then reload.";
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

std::optional<std::filesystem::path> overlay_set_aside_in(const std::filesystem::path& data) {
  for (const std::filesystem::path& file : set_aside_in(data)) {
    if (file.filename().string().starts_with(kFileName)) return file;
  }
  return std::nullopt;
}

}  // namespace

Overlay Overlay::load(const std::filesystem::path& data) {
  if (const auto aside = overlay_set_aside_in(data)) throw Error("{} is damaged. {}", aside->string(), kMasksRemedy);
  return read(data / kFileName);
}

Overlay Overlay::recover(const std::filesystem::path& data) {
  const std::filesystem::path file = data / kFileName;
  const std::optional<std::filesystem::path> aside = overlay_set_aside_in(data);
  if (aside) spdlog::warn("{} is damaged. {}", aside->string(), kMasksRemedy);
  Overlay overlay;
  const bool is_read = pipeline::load_or_set_aside(file, kMasksRemedy, [&] { overlay = read(file); });
  overlay.complete_ = is_read && !aside;
  std::error_code unknown;
  overlay.in_the_way_ = !is_read && (std::filesystem::exists(file, unknown) || unknown);
  return overlay;
}

Overlay Overlay::read(const std::filesystem::path& file) {
  Overlay overlay;
  if (!std::filesystem::exists(file)) return overlay;
  read_versioned_json(read_text(file, limits::kSettingsBytes), file, kVersion, [&](const Json& saved) {
    for (const Json& settings : saved.at("cameras")) {
      camera_of(settings);
      overlay.cameras_.push_back(json_text(settings));
    }
    for (const auto& [camera, layout] : saved.at("layouts").items()) overlay.set_layout(camera, layout);
    if (saved.contains("sources")) overlay.roster_ = {saved["sources"], saved.at("present")};
  });
  return overlay;
}

void Overlay::save(const std::filesystem::path& data) const {
  if (in_the_way_) throw Error("{} cannot be read, so it is not replaced", (data / kFileName).string());
  Json saved = {{"version", kVersion},
                {"cameras", Json::array()},
                {"layouts", Json::object()},
                {"sources", roster_.sources},
                {"present", roster_.present}};
  for (const std::string& settings : cameras_) saved["cameras"].push_back(Json::parse(settings));
  for (const auto& [camera, layout] : layouts_) saved["layouts"][camera] = json_of(layout, 0);
  write_file(data / kFileName, json_text(saved) + "\n", Readers::owner);
}

Config Overlay::with_added_cameras(Config config) const {
  for (const std::string& settings : cameras_) {
    CameraConfig camera = camera_of(Json::parse(settings));
    // A camera of the same name in the configuration file wins.
    if (config.camera(camera.settings.name) == nullptr) config.add(std::move(camera));
  }
  return config;
}

Config Overlay::on_top_of(Config config) const {
  config = with_added_cameras(std::move(config));
  for (CameraConfig& camera : config.cameras) {
    if (const auto drawn = layouts_.find(camera.settings.name); drawn != layouts_.end()) {
      const std::vector<Region> fixed = std::exchange(camera.layout, drawn->second).privacy;
      camera.layout.privacy.insert_range(camera.layout.privacy.begin(), fixed);
    }
    camera.layout.privacy_unknown = !complete_;
    if (!complete_) camera.settings.options.learn = false;  // It would store cut-outs.
  }
  if (complete_) check_places(config);  // Otherwise their zones and lines may have been in the damaged file.
  return config;
}

void Overlay::follow_cameras(const Config& file) {
  const Config config = with_added_cameras(file);
  const std::map<std::string, events::Layout> drawn = layouts_;
  CameraRoster roster{roster_.sources};
  std::set<std::string> vanished = roster_.present;
  std::vector<const CameraConfig*> strangers;
  for (const CameraConfig& camera : config.cameras) {
    const std::string& name = camera.settings.name;
    const std::optional<std::string> former = roster_.former_name(camera, config);
    vanished.erase(former.value_or(name));
    if (former && drawn.contains(*former)) layouts_[name] = drawn.at(*former);
    if (!former && !roster_.sources.contains(name) && !drawn.contains(name)) strangers.push_back(&camera);
    roster.sources[name] = CameraRoster::source_of(camera);
    roster.present.insert(name);
  }
  // Release 0.1.0 kept no roster, so any layout without a camera may be a renamed one's.
  if (roster_.sources.empty()) vanished.insert_range(std::views::keys(drawn));
  for (const std::string& gone : vanished) {
    if (config.camera(gone) != nullptr || !drawn.contains(gone) || drawn.at(gone).privacy.empty()) continue;
    // Without a roster, it may be long gone, and its masks would silence every other camera.
    if (roster_.sources.empty() && strangers.size() > 1) {
      spdlog::warn("privacy masks were drawn for {}, which is no longer there; if it was renamed, draw them again",
                   gone);
      continue;
    }
    // Its name and its address may both have changed. A mask too many is easily seen and removed.
    for (const CameraConfig* camera : strangers) {
      const auto [layout, is_new] = layouts_.try_emplace(camera->settings.name, camera->layout);
      if (is_new) layout->second.privacy.clear();
      layout->second.privacy.append_range(drawn.at(gone).privacy);
      spdlog::warn("{} gets the privacy masks of {}, which it may have replaced", camera->settings.name, gone);
    }
  }
  if (std::exchange(roster_, roster) != roster) unsaved_ = true;
}

std::map<std::string, std::vector<Region>> Overlay::privacy_by_name(const Config& config) const {
  std::map<std::string, std::vector<Region>> masks;
  for (const auto& [name, layout] : layouts_) masks[name] = layout.privacy;
  std::map<std::string, std::vector<Region>> by_source;
  for (const CameraConfig& camera : config.cameras) {
    masks[camera.settings.name] = camera.layout.privacy;
    by_source[CameraRoster::source_of(camera)].append_range(camera.layout.privacy);
  }
  for (const auto& [name, source] : roster_.sources) {
    if (!roster_.present.contains(name)) masks[name].append_range(by_source[source]);
  }
  std::erase_if(masks, [](const auto& entry) { return entry.second.empty(); });
  return masks;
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
  // Its pictures stay in the history, so its privacy masks do too.
  if (const auto drawn = layouts_.extract(name); drawn && !drawn.mapped().privacy.empty())
    layouts_[name] = {.privacy = drawn.mapped().privacy};
}

void Overlay::set_layout(const std::string& camera, const Json& layout) {
  const Document document = Document::from_json(layout);
  const Section section(document, {"zones", "lines", "masks", "privacy", "fixed_privacy"});
  layouts_[camera] = read_layout(section, "zones", "lines");
}

}  // namespace stillwatch::service
