#include "stillwatch/service/http/guard.h"

#include <arpa/inet.h>
#include <openssl/crypto.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <format>
#include <sstream>

#include "stillwatch/core/text.h"
#include "stillwatch/nets/store/checksum.h"

namespace stillwatch::service::http {
namespace {

constexpr const char* kCookieRules = "Path=/; HttpOnly; SameSite=Strict";

std::string host_in(const std::string& authority) {
  const std::optional<Address> address = Address::parse(authority);
  return address ? lower_case(address->host) : "";
}

/// An IP address is a safe Host, since DNS rebinding needs a name.
bool is_address(const std::string& host) {
  in6_addr number{};
  return inet_pton(AF_INET, host.c_str(), &number) == 1 || inet_pton(AF_INET6, host.c_str(), &number) == 1;
}

/// A constant-time comparison.
bool is_secret(const std::string& offered, const std::string& secret) {
  const std::string digest = nets::checksum_of(offered);
  return CRYPTO_memcmp(digest.data(), nets::checksum_of(secret).data(), digest.size()) == 0;
}

}  // namespace

// Cookies go to every port of a host, so each service on it needs a name of its own for them.
Guard::Guard(const HttpConfig& config)
    : token_(config.token),
      cookie_name_(std::format("stillwatch_{}", config.listen.port)),
      cookie_value_(nets::checksum_of("session of " + config.token)) {
  for (const std::string& host : config.hosts) listed_hosts_.push_back(host_in(host));
  std::erase(listed_hosts_, "");
  std::array<char, 256> machine{};
  gethostname(machine.data(), machine.size() - 1);
  own_names_ = {"localhost", lower_case(config.listen.host), lower_case(machine.data()),
                lower_case(machine.data()) + ".local"};
}

bool Guard::is_listed(const std::string& host) const { return std::ranges::contains(listed_hosts_, host); }

void Guard::check_site(const Request& request) const {
  const std::string authority = lower_case(request.header("host"));
  const std::string host = host_in(authority);
  if (!authority.empty() && !is_address(host) && !is_listed(host) && !std::ranges::contains(own_names_, host)) {
    throw Refusal(403, "this service does not go by that name; add it to \"hosts\" in the configuration");
  }
  const std::string origin = lower_case(request.header("origin"));
  // A proxy in front may rewrite the Host, but not the Origin.
  const bool own_origin = origin.empty() || origin == "http://" + authority || origin == "https://" + authority ||
                          std::ranges::any_of(listed_hosts_, [&](const std::string& name) {
                            return origin == "http://" + name || origin == "https://" + name;
                          });
  const bool follows_link = request.method == "GET" && request.header("sec-fetch-dest") == "document";
  if (!own_origin || (request.header("sec-fetch-site").ends_with("-site") && !follows_link)) {
    throw Refusal(403, "requests from other web sites are refused");
  }
}

void Guard::check_token(const Request& request) const {
  if (token_.empty()) return;
  const std::string authorization = request.header("authorization");
  if (lower_case(authorization).starts_with("bearer ") && is_secret(authorization.substr(7), token_)) return;
  std::istringstream cookies(request.header("cookie"));
  for (std::string cookie; std::getline(cookies >> std::ws, cookie, ';');) {
    if (is_secret(cookie, std::format("{}={}", cookie_name_, cookie_value_))) return;
  }
  throw Refusal(401, "this needs the token: send Authorization: Bearer TOKEN");
}

std::string Guard::sign_in(const std::string& token) const {
  if (!token_.empty() && !is_secret(token, token_)) throw Refusal(401, "that is not the token");
  return std::format("{}={}; Max-Age={}; {}", cookie_name_, cookie_value_, 90 * 86400, kCookieRules);
}

std::string Guard::sign_out() const { return std::format("{}=; Max-Age=0; {}", cookie_name_, kCookieRules); }

}  // namespace stillwatch::service::http
