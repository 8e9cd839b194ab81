#include <nlohmann/json.hpp>

#include "stillwatch/core/files.h"
#include "stillwatch/service/config/overlay.h"
#include "stillwatch/service/config/rule_checks.h"
#include "stillwatch/service/http/guard.h"
#include "stillwatch/service/http/router.h"
#include "stillwatch/service/teaching/label_set.h"
#include "targets.h"

namespace stillwatch::fuzz {
namespace {

using namespace service;
using Texts = std::vector<std::string>;

// Nothing is ever connected to: these are only read.
constexpr const char* kConfig = R"(listen = "127.0.0.1:8420"
precision = "int8"
threads = 2
mqtt = { host = "localhost", username = "u", password = "p", tls = false }
webhook = [{ url = "http://localhost/alarm", retries = 3 }]
[[camera]]
name = "gate"
url = "rtsp://admin:p@ss@localhost/live"
privacy = [[0.8, 0.0, 0.2, 0.3]]
zone = [{ name = "drive", points = [[0.1, 0.5], [0.9, 0.5], [0.9, 1.0]] }]
line = [{ name = "kerb", points = [0, 0.5, 1, 0.5], directions = ["in", "out"] }]
[[rule]]
name = "prowler"
zone = "drive"
dwell = 20
hours = "22:00-06:00"
)";
constexpr const char* kLayout = R"({"zones":[{"name":"z","points":[[0,0],[1,0],[1,1]]}],"masks":[0,0,0.5,0.5]})";
constexpr const char* kCamera = R"({"url":"rtsp://localhost/live","password":"p","looks":2,"classes":["car"]})";

void read_toml(std::string_view text) {
  if (text.contains("_file")) return;  // It would read files outside its folder.
  check_places(read_config(scratch("config.toml", text)));
}

Texts sample_overlay() {
  Overlay overlay;
  overlay.set_layout(overlay.add_camera(Json::parse(kCamera), {}), Json::parse(kLayout));
  overlay.save(scratch("overlay/cameras.json").parent_path());
  return {read_file(scratch("overlay/cameras.json"))};
}

void read_overlay(std::string_view text) {
  Overlay overlay = Overlay::load(scratch("overlay/cameras.json", text).parent_path());
  overlay.on_top_of({});
  overlay.remove_camera("localhost");
}

Texts sample_course() {
  const LabelSet::Model model{3, 10, {"a", "b"}, "mobilenetv3", 0.9, {{"a", {{"b", 1}}}}};
  LabelSet{{"a", "b"}, {{{0, 0}, {1, 0}, {0, 1}}}, {{1, 5, "a", 2}}, {}, model, {}, 4}.save(scratch("course.json"));
  return {read_file(scratch("course.json"))};
}

void read_course(std::string_view text) {
  LabelSet label_set = LabelSet::load(scratch("course.json", text));
  label_set.can_refeed();
  label_set.label(1, "b");
}

void read_body(std::string_view text) {
  const Json body = http::Request{.headers = {{"content-type", "application/json"}}, .body = std::string(text)}.json();
  Overlay overlay;
  if (body.contains("url")) overlay.add_camera(body, {});
  if (!body.contains("url")) overlay.set_layout("gate", body);
  overlay.on_top_of({});
}

/// A line for each of the headers that are read, then the path.
void read_request(std::string_view text) {
  http::Request request{.method = "GET"};
  for (const char* name : {"host", "origin", "authorization", "cookie"}) {
    const std::string_view line = text.substr(0, text.find('\n'));
    request.headers[name] = line;
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  request.segments = http::segments_of(std::string(text));
  http::Router router;
  router.add("GET", "/api/events/{id}", {});
  router.route_of(request);
  http::number_in(request.path.at("id"));
  static const http::Guard guard({.token = "token", .hosts = {"proxy.example"}});
  guard.check_site(request);
  guard.check_token(request);
}

}  // namespace

std::vector<Target> service_targets() {
  return {{"config", [] { return Texts{kConfig}; }, read_toml},
          {"cameras-file", sample_overlay, read_overlay},
          {"course", sample_course, read_course},
          {"request-body", [] { return Texts{kLayout, kCamera}; }, read_body},
          {"request", [] { return Texts{"[::1]:8420\nhttp://[::1]:8420\nBearer token\na=b; c=d\n/api/events/7"}; },
           read_request}};
}

}  // namespace stillwatch::fuzz
