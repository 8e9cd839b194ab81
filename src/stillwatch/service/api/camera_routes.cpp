#include <nlohmann/json.hpp>

#include "stillwatch/service/api/routes.h"
#include "stillwatch/service/cameras/view.h"
#include "stillwatch/service/config/camera_keys.h"
#include "stillwatch/service/names.h"
#include "stillwatch/service/service.h"

namespace stillwatch::service::api {
namespace {

using http::Request;
using http::Response;

std::string name_of(Service& service, const Request& request) {
  return camera_of(service, request)->plan()->config.settings.name;
}

Response list(Service& service, const Request& /*request*/) {
  Json cameras = Json::array();
  for (const CameraState& state : service.site().states()) cameras.push_back(json_of(state));
  return Response::json(cameras);
}

Response show(Service& service, const Request& request) {
  return Response::json(json_of(camera_of(service, request)->state()));
}

Response add(Service& service, const Request& request) {
  Request added;
  service.site().change([&](Overlay& overlay, const Config& config) {
    added.path["camera"] = overlay.add_camera(request.json(), config);
  });
  Response response = show(service, added);
  response.status = 201;
  response.headers["Location"] = "/api/cameras/" + id_of(added.path["camera"]);
  return response;
}

Response remove(Service& service, const Request& request) {
  const auto plan = camera_of(service, request)->plan();
  if (!plan->config.added) throw http::Refusal(409, "only a camera that was added through the API can be removed here");
  service.site().change([&](Overlay& overlay, const Config&) { overlay.remove_camera(plan->config.settings.name); });
  return Response::empty();
}

Response picture(Service& service, const Request& request) {
  const auto side = static_cast<int>(request.number("size", 16, 8192).value_or(1280));
  const bool boxes = request.flag("boxes").value_or(false);
  require_masks(service);
  const CameraState state = camera_of(service, request)->state();
  if (state.status == events::Kind::offline) throw http::Refusal(503, state.reason);
  return {
      200, "image/jpeg",
      jpeg_of(*state.picture, state.plan->config.layout, side, boxes ? state.located.objects : std::vector<Object>())};
}

Response layout(Service& service, const Request& request) {
  const auto plan = camera_of(service, request)->plan();
  return Response::json(json_of(plan->config.layout, plan->config.fixed_privacy));
}

Response replace_layout(Service& service, const Request& request) {
  const std::string name = name_of(service, request);
  service.site().change([&](Overlay& overlay, const Config&) { overlay.set_layout(name, request.json()); });
  return layout(service, request);
}

Response reset_layout(Service& service, const Request& request) {
  const std::string name = name_of(service, request);
  service.site().change([&](Overlay& overlay, const Config&) { overlay.clear_layout(name); });
  return layout(service, request);
}

}  // namespace

std::shared_ptr<const Camera> camera_of(Service& service, const Request& request) {
  std::shared_ptr<const Camera> camera = service.site().camera(request.path.at("camera"));
  if (!camera) throw http::Refusal(404, "there is no such camera");
  return camera;
}

void add_camera_routes(http::Router& router, Service& service) {
  const auto with = [&](auto handler) { return std::bind_front(handler, std::ref(service)); };
  router.add("GET", "/api/cameras", with(list));
  router.add("POST", "/api/cameras", with(add));
  router.add("GET", "/api/cameras/{camera}", with(show));
  router.add("DELETE", "/api/cameras/{camera}", with(remove));
  router.add("GET", "/api/cameras/{camera}/picture.jpg", with(picture));
  router.add("GET", "/api/cameras/{camera}/layout", with(layout));
  router.add("PUT", "/api/cameras/{camera}/layout", with(replace_layout));
  router.add("DELETE", "/api/cameras/{camera}/layout", with(reset_layout));
}

}  // namespace stillwatch::service::api
