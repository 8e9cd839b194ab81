#include "stillwatch/service/api/routes.h"

namespace stillwatch::service::api {

http::Router routes(Service& service) {
  http::Router router;
  for (const auto add : {add_camera_routes, add_event_routes, add_stream_routes, add_session_routes, add_system_routes,
                         add_teaching_routes, add_naming_routes, add_privacy_routes, add_page_routes}) {
    add(router, service);
  }
  return router;
}

}  // namespace stillwatch::service::api
