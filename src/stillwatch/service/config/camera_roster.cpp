#include "stillwatch/service/config/camera_roster.h"

#include "stillwatch/nets/store/checksum.h"

namespace stillwatch::service {

std::string CameraRoster::source_of(const CameraConfig& camera) {
  const media::VideoSource& source = camera.settings.url;
  // A file's path depends on the folder that the service was started in.
  const std::string text =
      source.url() ? source.identity() : std::filesystem::path(source.identity()).filename().string();
  return nets::checksum_of(text).substr(0, 16);
}

std::optional<std::string> CameraRoster::former_name(const CameraConfig& camera, const Config& config) const {
  const std::string source = source_of(camera);
  const auto own = sources.find(camera.settings.name);
  const bool is_unchanged = own != sources.end() && own->second == source;
  if (is_unchanged && present.contains(own->first)) return std::nullopt;
  std::optional<std::string> former;
  for (const auto& [name, known] : sources) {
    const CameraConfig* namesake = config.camera(name);
    if (known != source || (namesake != nullptr && source_of(*namesake) == source)) continue;
    if (present.contains(name)) return name;
    if (!is_unchanged) former = name;
  }
  return former;
}

}  // namespace stillwatch::service
