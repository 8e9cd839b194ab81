#include "stillwatch/service/config/config.h"

#include <arpa/inet.h>

#include <algorithm>
#include <format>
#include <ranges>
#include <regex>
#include <unordered_set>

#include "stillwatch/core/error.h"
#include "stillwatch/media/url.h"
#include "stillwatch/service/names.h"

namespace stillwatch::service {

config::Fields site_fields(pipeline::LocateOptions& options) {
  return config::in_scopes(options.fields(), {config::Scope::site});
}

config::Fields camera_fields(pipeline::LocateOptions& options) {
  return config::in_scopes(options.fields(), {config::Scope::camera, config::Scope::trusted_camera});
}

bool CameraSettings::operator==(const CameraSettings& other) const {
  const auto values = [](pipeline::LocateOptions copy) { return config::values_of(camera_fields(copy)); };
  return name == other.name && url == other.url && values(options) == values(other.options);
}

std::filesystem::path taught_model(const std::filesystem::path& data, const std::string& camera) {
  return data / "scenes" / (id_of(camera) + ".model");
}

std::filesystem::path teaching_folder(const std::filesystem::path& data, const std::string& camera) {
  return data / "teaching" / id_of(camera);
}

std::filesystem::path learned_file(const std::filesystem::path& data, const std::string& camera) {
  return data / "learned" / (id_of(camera) + ".student");
}

std::optional<Address> Address::parse(const std::string& text) {
  static const std::regex pattern(R"(:?(\d{1,5})|(?:\[([0-9A-Fa-f:.]+)\]|([\w.-]+))(?::(\d{1,5}))?)");
  std::smatch parts;
  if (text.size() > 300 || !std::regex_match(text, parts, pattern)) return std::nullopt;
  Address address;
  if (!parts[1].matched) address.host = parts[2].str() + parts[3].str();
  if (parts[1].matched || parts[4].matched) address.port = std::stoi(parts[1].str() + parts[4].str());
  return address.port <= 65535 ? std::optional(address) : std::nullopt;
}

bool Address::is_loopback() const {
  in_addr number{};
  return host == "localhost" || host == "::1" ||
         (inet_pton(AF_INET, host.c_str(), &number) == 1 && ntohl(number.s_addr) >> 24 == 127);
}

std::string Address::text() const {
  return host.contains(':') ? std::format("[{}]:{}", host, port) : std::format("{}:{}", host, port);
}

void Config::add(CameraConfig camera) {
  const auto is_taken = [&](const std::string& name) {
    return std::ranges::contains(cameras, id_of(name), &CameraConfig::id);
  };
  std::string& name = camera.settings.name;
  const media::VideoSource& source = camera.settings.url;
  if (name.empty()) {
    std::string base =
        source.url() ? source.url()->typed_host() : std::filesystem::path(source.shown()).stem().string();
    if (base.empty()) base = "camera";
    name = base;
    // The channels of a recorder share its host.
    std::unordered_set<std::string_view> ids;
    for (const CameraConfig& other : cameras) ids.insert(other.id);
    for (int number = 2; ids.contains(id_of(name)); ++number) name = std::format("{}-{}", base, number);
  }
  require(!is_taken(name), "{}there is already a camera named \"{}\"", camera.where, name);
  camera.id = id_of(name);
  camera.fixed_privacy = camera.layout.privacy.size();
  cameras.push_back(std::move(camera));
}

const CameraConfig* Config::camera(const std::string& name) const {
  const auto found = std::ranges::find_if(cameras, [&](const CameraConfig& c) { return c.settings.name == name; });
  return found == cameras.end() ? nullptr : &*found;
}

pipeline::CameraSetup Config::setup_of(const CameraConfig& camera) const {
  return {.name = camera.settings.name,
          .layout = camera.layout,
          .rules = {std::from_range, rules | std::views::transform(&RuleConfig::rule)},
          .scene_is_taught = scene_model_of(camera) != camera.scene_model};
}

std::filesystem::path Config::scene_model_of(const CameraConfig& camera) const {
  const std::filesystem::path taught = taught_model(data, camera.settings.name);
  std::error_code unknown;
  return std::filesystem::exists(taught, unknown) ? taught : camera.scene_model;
}

}  // namespace stillwatch::service
