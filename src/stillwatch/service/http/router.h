#pragma once

#include "stillwatch/service/http/message.h"

namespace stillwatch::service::http {

enum class Access {
  with_token,  ///< Needs the token, if the service has one.
  open,        ///< For routes that reveal nothing about the site.
};

/// Chooses the handler for a request. Handlers run on many threads at once.
class Router {
 public:
  struct Route {
    std::string method;
    /// Such as "/api/cameras/{camera}/layout".
    std::string pattern;
    std::function<Response(const Request&)> handler;
    Access access = Access::with_token;
  };

  void add(std::string method, std::string pattern, std::function<Response(const Request&)> handler,
           Access access = Access::with_token);
  /// Fills in Request::path. Throws a Refusal if no route fits. HEAD goes where GET does.
  const Route& route_of(Request& request) const;
  const std::vector<Route>& routes() const { return routes_; }

 private:
  std::vector<Route> routes_;
};

/// What lies between the slashes of a path.
std::vector<std::string> segments_of(const std::string& path);

}  // namespace stillwatch::service::http
