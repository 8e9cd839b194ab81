#include <nlohmann/json.hpp>

#include "stillwatch/service/api/routes.h"
#include "stillwatch/service/config/section.h"
#include "stillwatch/service/service.h"

namespace stillwatch::service::api {

void add_session_routes(http::Router& router, Service& service) {
  const auto sign_in = [&service](const http::Request& request) {
    const Document body = Document::from_json(request.json());
    const std::string token = Section(body, {"token"}).text("token").value_or("");
    return http::Response{.status = 204, .headers = {{"Set-Cookie", service.guard().sign_in(token)}}};
  };
  const auto sign_out = [&service](const http::Request& /*request*/) {
    return http::Response{.status = 204, .headers = {{"Set-Cookie", service.guard().sign_out()}}};
  };
  router.add("POST", "/api/session", sign_in, http::Access::open);
  router.add("DELETE", "/api/session", sign_out, http::Access::open);
}

}  // namespace stillwatch::service::api
