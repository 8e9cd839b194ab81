#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stillwatch/core/error.h"
#include "stillwatch/core/json.h"

// The service's own requests and responses, which keep cpp-httplib out of all files but server.cpp.
namespace stillwatch::service::http {

/// Ends a request with this status. A UsageError gives 400, and any other exception 500.
class Refusal : public Error {
 public:
  Refusal(int code, const std::string& reason) : Error("{}", reason), status(code) {}
  int status;
};

struct Request {
  std::string method;
  /// The path between its slashes, decoded.
  std::vector<std::string> segments;
  /// What stood for each {name} in the route's pattern.
  std::map<std::string, std::string> path;
  std::multimap<std::string, std::string> query;
  /// By their names in lower case.
  std::map<std::string, std::string> headers;
  std::string body;

  /// Empty if it is absent.
  std::string header(const std::string& name) const;
  /// Refuses any other parameter, so that a misspelt filter is not silently ignored.
  void allow_parameters(const std::vector<std::string>& names) const;
  /// An empty parameter counts as absent.
  std::optional<std::string> text(const std::string& name) const;
  std::optional<double> number(const std::string& name, double least, double most) const;
  std::optional<bool> flag(const std::string& name) const;
  /// The body, which must be JSON.
  Json json() const;
};

struct Response {
  int status = 200;
  std::string type;
  std::string body;
  std::map<std::string, std::string> headers;
  /// For a long body: gives each next part, and nothing at the end. It must return within about 0.2 s, if need be with
  /// an empty part.
  std::function<std::optional<std::string>()> stream;

  static Response json(const Json& value, int status = 200);
  /// {"error": reason}
  static Response error(int status, const std::string& reason);
  static Response empty() { return {.status = 204}; }
};

/// Parses the whole text as a number.
std::optional<double> number_in(const std::string& text);

}  // namespace stillwatch::service::http
