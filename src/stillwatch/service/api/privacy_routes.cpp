#include <nlohmann/json.hpp>

#include "stillwatch/service/api/routes.h"
#include "stillwatch/service/service.h"

namespace stillwatch::service::api {

void require_masks(Service& service) {
  if (service.site().is_privacy_unknown())
    throw http::Refusal(503, "no picture is shown while the privacy masks cannot be read; see the log");
}

void add_privacy_routes(http::Router& router, Service& service) {
  const auto progress = [&service](int code) {
    const Wiper::Status status = service.wiper().status();
    return http::Response::json(
        {{"running", status.running}, {"checked", status.checked}, {"error", text_or_null(status.error)}}, code);
  };
  router.add("GET", "/api/privacy/wipe", [progress](const http::Request&) { return progress(200); });
  router.add("POST", "/api/privacy/wipe", [&service, progress](const http::Request&) {
    service.wiper().start(service.site().stored_privacy());
    return progress(202);
  });
}

}  // namespace stillwatch::service::api
