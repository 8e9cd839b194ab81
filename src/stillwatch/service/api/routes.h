#pragma once

#include <memory>

#include "stillwatch/service/http/router.h"

// The HTTP API, a file for each group of routes. docs/openapi.json describes every route.
namespace stillwatch::service {

class Camera;
class Service;

namespace api {

/// All of them. The service is used only once a request comes.
http::Router routes(Service& service);

void add_camera_routes(http::Router& router, Service& service);
void add_event_routes(http::Router& router, Service& service);
void add_stream_routes(http::Router& router, Service& service);
void add_session_routes(http::Router& router, Service& service);
void add_system_routes(http::Router& router, Service& service);
void add_teaching_routes(http::Router& router, Service& service);
void add_naming_routes(http::Router& router, Service& service);
void add_privacy_routes(http::Router& router, Service& service);
void add_page_routes(http::Router& router, Service& service);

/// The one that {camera} names, or a Refusal.
std::shared_ptr<const Camera> camera_of(Service& service, const http::Request& request);
/// For each route that gives a picture: a Refusal while the privacy masks cannot be read.
void require_masks(Service& service);

}  // namespace api
}  // namespace stillwatch::service
