#include "stillwatch/service/http/router.h"

#include <sstream>

namespace stillwatch::service::http {
namespace {

bool fits(const std::vector<std::string>& pattern, Request& request) {
  request.path.clear();
  if (pattern.size() != request.segments.size()) return false;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i].starts_with('{')) {
      request.path[pattern[i].substr(1, pattern[i].size() - 2)] = request.segments[i];
    } else if (pattern[i] != request.segments[i]) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::vector<std::string> segments_of(const std::string& path) {
  std::vector<std::string> segments;
  std::istringstream rest(path);
  for (std::string segment; std::getline(rest, segment, '/');) {
    if (!segment.empty()) segments.push_back(segment);
  }
  return segments;
}

void Router::add(std::string method, std::string pattern, std::function<Response(const Request&)> handler,
                 Access access) {
  routes_.push_back({std::move(method), std::move(pattern), std::move(handler), access});
}

const Router::Route& Router::route_of(Request& request) const {
  bool exists = false;
  for (const Route& route : routes_) {
    if (!fits(segments_of(route.pattern), request)) continue;
    if (route.method == (request.method == "HEAD" ? "GET" : request.method)) return route;
    exists = true;
  }
  if (exists) throw Refusal(405, "this path does not take that method");
  throw Refusal(404, "no such path; /api/openapi.json lists them");
}

}  // namespace stillwatch::service::http
