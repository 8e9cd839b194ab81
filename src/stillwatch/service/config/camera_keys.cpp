#include "stillwatch/service/config/camera_keys.h"

#include <cmath>
#include <format>
#include <nlohmann/json.hpp>
#include <set>

#include "stillwatch/core/error.h"
#include "stillwatch/media/url.h"

namespace stillwatch::service {
namespace {

constexpr size_t kMaxShapes = 64;
constexpr size_t kMaxCorners = 256;

/// From [[x, y], ...] or [x, y, ...].
std::vector<float> numbers_of(const Section& section, const std::string& key, const Json* points) {
  const std::string form = "must hold points such as [[0.1, 0.5], [0.9, 0.5]], in fractions of the frame from 0 to 1";
  if (points == nullptr || !points->is_array()) section.fail(key, form);
  if (points->size() > kMaxCorners) section.fail(key, std::format("has more than {} points", kMaxCorners));
  std::vector<float> numbers;
  for (const Json& point : *points) {
    if (points->front().is_array() ? !point.is_array() || point.size() != 2 : !point.is_number())
      section.fail(key, form);
    for (const Json& number : point) {
      if (!number.is_number() || !(number.get<double>() >= 0 && number.get<double>() <= 1)) section.fail(key, form);
      numbers.push_back(number);
    }
  }
  return numbers;
}

Region region_of(const Section& section, const std::string& key, const Json* points) {
  const std::vector<float> numbers = numbers_of(section, key, points);
  const bool is_box = numbers.size() == 4 && points->size() == 4;
  if (!is_box && (numbers.size() < 6 || numbers.size() % 2 != 0)) {
    section.fail(key, "needs three or more points, or [left, top, width, height]");
  }
  Region region = Region::from_numbers(numbers);
  for (Point& corner : region.corners) corner = {std::min(corner.x, 1.0F), std::min(corner.y, 1.0F)};
  return region;
}

std::vector<Region> regions_of(const Section& section, const std::string& key) {
  std::vector<Region> regions;
  if (!section.has(key)) return regions;
  const Json& list = *section.find(key);
  if (!list.is_array()) section.fail(key, "must be a list of regions");
  // No region has only two numbers, so a list of numbers or of pairs is one region by itself.
  if (!list.empty() && list.front().size() <= 2) return {region_of(section, key, &list)};
  if (list.size() > kMaxShapes) section.fail(key, std::format("has more than {} regions", kMaxShapes));
  for (const Json& points : list) regions.push_back(region_of(section, key, &points));
  return regions;
}

events::Line line_of(const Section& section) {
  const std::vector<float> n = numbers_of(section, "points", section.find("points"));
  if (n.size() != 4 || (n[0] == n[2] && n[1] == n[3])) section.fail("points", "must be a line's two ends");
  events::Line line{section.name("name"), {n[0], n[1]}, {n[2], n[3]}};
  line.directions = {line.is_upright() ? "right" : "down", line.is_upright() ? "left" : "up"};
  if (!section.has("directions")) return line;
  const std::vector<std::string> names = section.texts("directions");
  if (names.size() != 2 || names[0] == names[1]) {
    section.fail("directions",
                 std::format("must be two names: for {} and for {}", line.directions[0], line.directions[1]));
  }
  for (const std::string& name : names) section.check_name("directions", name);
  line.directions = {names[0], names[1]};
  return line;
}

media::VideoSource source_of(const Section& section) {
  const std::string typed = section.secret("url").value_or("");
  if (typed.empty()) section.fail("url", "is missing");
  const std::optional<std::string> password = section.secret("password");
  const std::optional<media::Url> url = media::Url::parse(typed);
  if (!url) {
    // A mistyped URL would otherwise be shown as a file's name, with its password.
    const bool has_credentials = typed.contains('@') && typed.find(':') < typed.find('@');
    if (password || has_credentials) section.fail("url", "must start like rtsp:// or http://");
    return media::VideoSource(section.resolve(typed).string());
  }
  if (section.has("username") && !password) section.fail("username", "needs a password");
  return media::VideoSource(password ? url->with_credentials(section.text("username").value_or(""), *password) : *url);
}

Json points_of(const std::vector<Point>& points) {
  Json list = Json::array();
  for (const Point& point : points) list.push_back({rounded(point.x, 5), rounded(point.y, 5)});
  return list;
}

}  // namespace

Section::Keys open_camera_keys() {
  return keys_with({"url", "name", "username", "password"},
                   config::in_scopes(pipeline::LocateOptions().fields(), {config::Scope::camera}));
}

Section::Keys camera_keys() {
  Section::Keys keys = open_camera_keys();
  keys.insert(keys.end(), {"url_env", "url_file", "password_env", "password_file", "scene_model", "zone", "line",
                           "masks", "privacy"});
  return keys_with(keys, config::in_scopes(pipeline::LocateOptions().fields(), {config::Scope::trusted_camera}));
}

CameraConfig read_camera(const Section& section, ReadFor purpose) {
  const bool serving = purpose == ReadFor::serving;
  CameraSettings settings;
  if (section.has("name")) settings.name = section.name("name");
  settings.url = serving ? source_of(section) : media::VideoSource(section.text("url").value_or(""));
  section.read(camera_fields(settings.options));
  return {.settings = settings,
          .scene_model = serving ? section.existing_path("scene_model") : section.path("scene_model"),
          .layout = read_layout(section, "zone", "line"),
          .where = section.where()};
}

events::Layout read_layout(const Section& section, const std::string& zones_key, const std::string& lines_key) {
  events::Layout layout{.masks = regions_of(section, "masks"), .privacy = regions_of(section, "privacy")};
  std::set<std::string> names;
  const auto claim_name = [&](const Section& shape) {
    if (!names.insert(shape.name("name")).second) shape.fail("name", "is that of another zone or line of this camera");
    if (names.size() > kMaxShapes) shape.fail("name", std::format("is one more than {} zones and lines", kMaxShapes));
  };
  for (const Section& zone : section.tables(zones_key, {"name", "points"})) {
    claim_name(zone);
    layout.zones.push_back({zone.name("name"), region_of(zone, "points", zone.find("points"))});
  }
  for (const Section& line : section.tables(lines_key, {"name", "points", "directions"})) {
    claim_name(line);
    layout.lines.push_back(line_of(line));
  }
  return layout;
}

std::string summary_of(const CameraConfig& camera) {
  return json_text({{"name", camera.settings.name}, {"id", camera.id}, {"url", camera.settings.url.shown()}});
}

Json json_of(const events::Layout& layout, size_t fixed_privacy) {
  Json json;
  for (const char* key : {"zones", "lines", "masks", "privacy", "fixed_privacy"}) json[key] = Json::array();
  for (const events::Zone& zone : layout.zones) {
    json["zones"].push_back({{"name", zone.name}, {"points", points_of(zone.region.corners)}});
  }
  for (const events::Line& line : layout.lines) {
    json["lines"].push_back(
        {{"name", line.name}, {"points", points_of({line.from, line.to})}, {"directions", line.directions}});
  }
  for (const Region& mask : layout.masks) json["masks"].push_back(points_of(mask.corners));
  for (size_t i = 0; i < layout.privacy.size(); ++i) {
    json[i < fixed_privacy ? "fixed_privacy" : "privacy"].push_back(points_of(layout.privacy[i].corners));
  }
  return json;
}

}  // namespace stillwatch::service
