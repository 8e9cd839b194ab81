#include <nlohmann/json.hpp>

#include <utility>

#include "stillwatch/service/api/path_id.h"
#include "stillwatch/service/api/routes.h"
#include "stillwatch/service/cameras/view.h"
#include "stillwatch/service/config/camera_keys.h"
#include "stillwatch/service/service.h"

namespace stillwatch::service::api {
namespace {

using http::Request;
using http::Response;

Json json_of(const std::optional<LabellingSession::Job>& job) {
  if (!job) return nullptr;
  constexpr std::array kOutcomes = {"not_needed", "replaced", "kept"};
  const bool trains = job->work == LabellingSession::Work::train;
  std::string outcome = job->error.empty() ? "" : "failed";
  if (job->outcome) outcome = trains ? "trained" : kOutcomes.at(std::to_underlying(*job->outcome));
  return {{"work", trains ? "train" : "refeed"},
          {"step", job->step},
          {"share", rounded(job->share, 2)},
          {"outcome", text_or_null(outcome)},
          {"error", text_or_null(job->error)}};
}

Json json_of(const LabelSet::Frame& frame, const std::map<int, StatePrediction>& predictions) {
  const auto prediction = predictions.find(frame.id);
  const bool classified = prediction != predictions.end();
  return {{"id", frame.id},
          {"time", rounded(frame.time, 3)},
          {"state", text_or_null(frame.state)},
          {"answer", classified ? Json(prediction->second.state) : Json()},
          {"confidence", classified ? Json(rounded(prediction->second.confidence, 3)) : Json()}};
}

Response show(LabellingSession& session, const Request& /*request*/) {
  const LabellingSession::Status status = session.status();
  const LabelSet& label_set = status.label_set;
  Json json = {{"states", label_set.states},
               {"region", Json::array()},
               {"waiting", Json::array()},
               {"labelled", Json::array()},
               {"least_labels", kLeastLabels},
               {"candidate", service::json_of(label_set.candidate)},
               {"current", service::json_of(label_set.current)},
               {"previous", service::json_of(label_set.previous)},
               {"refeeds", label_set.can_refeed()},
               {"job", json_of(status.job)},
               {"problem", text_or_null(status.problem)}};
  for (const Point& p : label_set.region.corners) json["region"].push_back({rounded(p.x, 5), rounded(p.y, 5)});
  for (const int id : status.queue) {
    json["waiting"].push_back(
        json_of(*std::ranges::find(label_set.frames, id, &LabelSet::Frame::id), status.predictions));
  }
  std::vector<LabelSet::Frame> frames = label_set.frames;
  std::ranges::sort(frames, std::greater(), &LabelSet::Frame::label_id);
  for (const LabelSet::Frame& frame : frames) {
    if (!frame.state.empty()) json["labelled"].push_back(json_of(frame, status.predictions));
  }
  return Response::json(json);
}

/// Validated as a layout's regions are.
Region region_in(const Section& body) {
  if (!body.has("region") || body.find("region")->empty()) return {};
  const Document layout = Document::from_json({{"masks", Json::array({*body.find("region")})}});
  try {
    return read_layout(Section(layout, {"masks"}), "zones", "lines").masks.at(0);
  } catch (const UsageError&) {
    body.fail("region", "needs three or more points such as [0.1, 0.5], in fractions of the frame");
  }
}

Response set_up(LabellingSession& session, const Request& request) {
  const Document document = Document::from_json(request.json());
  const Section body(document, {"states", "renamed", "region"});
  for (const std::string& state : body.texts("states")) body.check_name("states", state);
  std::map<std::string, std::string> renamed;
  for (const Section& change : body.tables("renamed", {"from", "to"})) renamed[change.name("from")] = change.name("to");
  session.set_up(body.texts("states"), renamed, region_in(body));
  return show(session, request);
}

std::string state_in(const Request& request) {
  const Document document = Document::from_json(request.json());
  return Section(document, {"state"}).text("state").value_or("");
}

Response label(LabellingSession& session, const Request& request) {
  session.label(id_in(request), state_in(request));
  return show(session, request);
}

Response label_present(LabellingSession& session, const Request& request) {
  session.label_present(state_in(request));
  return show(session, request);
}

Response remove(LabellingSession& session, const Request& request) {
  session.remove(id_in(request));
  return show(session, request);
}

Response frame_picture(LabellingSession& session, const Request& request) {
  const auto side = static_cast<int>(request.number("size", 16, 8192).value_or(1280));
  const std::shared_ptr<const image::Picture> masked = session.picture(id_in(request));
  if (!masked) throw http::Refusal(404, "there is no such frame");
  return {200, "image/jpeg", jpeg_of(*masked, {}, side)};
}

template <void (LabellingSession::*Action)()>
Response act(LabellingSession& session, const Request& request) {
  (session.*Action)();
  return show(session, request);
}

}  // namespace

void add_teaching_routes(http::Router& router, Service& service) {
  const auto add = [&](const char* method, const std::string& path,
                       Response (*handler)(LabellingSession&, const Request&)) {
    router.add(method, "/api/cameras/{camera}/teaching" + path, [&service, handler](const Request& request) {
      if (handler == frame_picture) require_masks(service);
      return handler(service.teaching().session_of(camera_of(service, request)->plan()->config.settings.name), request);
    });
  };
  add("GET", "", show);
  add("PUT", "", set_up);
  add("DELETE", "", act<&LabellingSession::forget>);
  add("POST", "/frames", label_present);
  add("PUT", "/frames/{id}", label);
  add("DELETE", "/frames/{id}", remove);
  add("GET", "/frames/{id}/picture.jpg", frame_picture);
  add("POST", "/train", act<&LabellingSession::train>);
  add("POST", "/switch", act<&LabellingSession::adopt_candidate>);
  add("POST", "/restore", act<&LabellingSession::restore>);
}

}  // namespace stillwatch::service::api
