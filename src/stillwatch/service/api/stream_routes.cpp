#include <format>
#include <nlohmann/json.hpp>

#include "stillwatch/service/api/routes.h"
#include "stillwatch/service/service.h"

namespace stillwatch::service::api {
namespace {

constexpr double kCameraSeconds = 0.2;
/// Proxies close a connection that is silent for long.
constexpr double kQuietSeconds = 15;

std::string message_of(std::optional<int64_t> id, const std::string& record) {
  return (id ? std::format("id: {}\n", *id) : "") + std::format("data: {}\n\n", record);
}

/// The parts of one client's stream of server-sent events: first what it has missed, from the store, then what is new.
class Stream {
 public:
  Stream(Service& service, std::optional<int64_t> after, bool with_cameras)
      : service_(&service),
        place_(service.feed().end()),
        sent_(after),
        catching_up_(after),
        with_cameras_(with_cameras) {}

  std::optional<std::string> operator()() {
    std::string part = std::exchange(opening_, "");
    if (part.empty()) part = catching_up_ ? stored() : fresh();
    if (with_cameras_ && wall_seconds() >= cameras_due_) part += cameras();
    if (part.empty() && wall_seconds() > spoke_at_ + kQuietSeconds) part = ":\n\n";
    if (!part.empty()) spoke_at_ = wall_seconds();
    return part;
  }

 private:
  std::string stored() {
    std::string part;
    for (const Announcement& event : service_->history().after(*sent_, 500)) {
      sent_ = replayed_ = *event.id;
      part += message_of(sent_, event.record);
    }
    catching_up_ = !part.empty();
    return part;
  }

  std::string fresh() {
    const double wait = with_cameras_ ? cameras_due_ - wall_seconds() : kCameraSeconds;
    const std::shared_ptr<const Announcement> event = service_->feed().next(place_, wait);
    catching_up_ = std::exchange(place_.missed, 0) > 0 && sent_;
    if (!event || catching_up_ || (event->id && *event->id <= replayed_)) return "";
    if (event->id) sent_ = event->id;
    return message_of(event->id, event->record);
  }

  std::string cameras() {
    cameras_due_ = wall_seconds() + kCameraSeconds;
    Json list = Json::array();
    for (const CameraState& state : service_->site().states()) list.push_back(json_of(state));
    std::string text = json_text(list);
    return std::exchange(cameras_, text) == text ? "" : std::format("event: cameras\ndata: {}\n\n", text);
  }

  Service* service_;
  Feed::Place place_;
  std::optional<int64_t> sent_;
  int64_t replayed_ = 0;
  bool catching_up_;
  bool with_cameras_;
  std::string opening_ = "retry: 1000\n\n";
  std::string cameras_;
  double cameras_due_ = 0;
  double spoke_at_ = 0;
};

}  // namespace

void add_stream_routes(http::Router& router, Service& service) {
  router.add("GET", "/api/stream", [&service](const http::Request& request) {
    request.allow_parameters({"after", "cameras"});
    std::optional<double> after = http::number_in(request.header("last-event-id"));
    if (!after || !(*after >= 0 && *after < 1e15)) after = request.number("after", 0, 1e15);
    return http::Response{.type = "text/event-stream",
                          .headers = {{"X-Accel-Buffering", "no"}},
                          .stream = Stream(service, after, request.flag("cameras").value_or(false))};
  });
}

}  // namespace stillwatch::service::api
