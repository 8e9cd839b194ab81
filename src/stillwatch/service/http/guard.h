#pragma once

#include "stillwatch/service/config/config.h"
#include "stillwatch/service/http/message.h"

namespace stillwatch::service::http {

/// Access control. Its checks throw a Refusal.
class Guard {
 public:
  explicit Guard(const HttpConfig& config);

  /// Blocks cross-site requests (CSRF) and DNS rebinding.
  void check_site(const Request& request) const;
  /// Takes the token as a bearer token, or the cookie that stands for it, since images and EventSource send no headers.
  void check_token(const Request& request) const;

  /// The Set-Cookie header that lets a browser in, if `token` is right.
  std::string sign_in(const std::string& token) const;
  std::string sign_out() const;

 private:
  bool is_listed(const std::string& host) const;

  std::string token_;
  std::vector<std::string> listed_hosts_;
  std::vector<std::string> own_names_;
  std::string cookie_name_;
  std::string cookie_value_;
};

}  // namespace stillwatch::service::http
