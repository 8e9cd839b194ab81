#include "stillwatch/media/url.h"

#include <fmt/format.h>

#include <cctype>
#include <regex>

namespace stillwatch::media {

bool is_url(const std::string& input) {
  static const std::regex pattern(R"(^[A-Za-z][A-Za-z0-9+]*://)");
  return std::regex_search(input, pattern);
}

std::string redacted(const std::string& input) {
  if (!is_url(input)) return input;
  // Cameras also take secrets in the path, as in /user=admin_password=secret_channel=1. Nothing says where such a value
  // ends, so all up to the next parameter goes.
  static const std::regex parameter(R"(((?:pass|pwd|pswd|psw|pw|loginpas|secret|token|key|auth|sig)[a-z]*=)[^&]*)",
                                    std::regex::icase);
  static const std::regex password(R"(^(\w+://[^:/?#\[]*:)[^/]*@)");
  const std::string rest = std::regex_replace(with_encoded_password(input), password, "$1***@");
  return std::regex_replace(rest, parameter, "$1***");
}

std::string with_encoded_password(const std::string& url) {
  static const std::regex credentials(R"(^(\w+://[^:/?#\[]*:)(.*)(@[^@]*)$)");
  static const std::regex valid(R"(^(?:[\w.~!$&'()*+,;=:-]|%[0-9A-Fa-f]{2})*$)");
  static const std::regex port_and_path(R"(^\d{1,5}/.*[?=].*)");  // host:554/path?mail=a@b has no password
  std::smatch parts;
  if (!std::regex_match(url, parts, credentials)) return url;
  const std::string password = parts[2];
  if (std::regex_match(password, valid) || std::regex_match(password, port_and_path)) return url;
  std::string encoded;
  for (const unsigned char c : password) {
    encoded += std::isalnum(c) != 0 ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return parts[1].str() + encoded + parts[3].str();
}

}  // namespace stillwatch::media
