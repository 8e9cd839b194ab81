#include "stillwatch/media/url.h"

#include <cctype>
#include <filesystem>
#include <format>
#include <regex>

#include "stillwatch/core/limits.h"

namespace stillwatch::media {
namespace {

const std::string kSecretName = "(?:pass|pwd|pswd|psw|pw|loginpas|secret|token|key|auth|sig)[a-z]*=";

std::string percent_encoded(const std::string& text) {
  std::string encoded;
  for (const unsigned char c : text) {
    encoded += std::isalnum(c) != 0 ? std::string(1, static_cast<char>(c)) : std::format("%{:02X}", c);
  }
  return encoded;
}

/// std::regex recurses on each character. What is this long is never opened.
bool is_too_long(const std::string& input) { return input.size() > limits::kAddressBytes; }

/// A # would end the query, and an @ could be taken for the end of a user's password.
std::string with_encoded_parameter(const std::string& url) {
  static const std::regex raw("([?&]" + kSecretName + ")([^&]*[#@ ][^&]*)", std::regex::icase);
  std::smatch parts;
  if (!std::regex_search(url, parts, raw)) return url;
  // In user:a&key=b@camera/path, it is all one password.
  const std::string before = parts.prefix();
  if (before.find('/', before.find("://") + 3) == std::string::npos) return url;
  return before + parts[1].str() + percent_encoded(parts[2]) + parts.suffix().str();
}

}  // namespace

bool is_url(const std::string& input) {
  static const std::regex pattern(R"(^[A-Za-z][A-Za-z0-9+]*://)");
  return std::regex_search(input.substr(0, 64), pattern);
}

std::string redacted(const std::string& input) {
  if (is_too_long(input)) return std::format("an address of {} bytes", input.size());
  // A URL that was mistyped, as in rtsp:/admin:secret@camera, is taken for a file's name, and still has its password.
  static const std::regex mistyped(R"(^((?:(?:rtsp|rtmp|http)s?\W{1,4})?[\w.-]+:)[\s\S]*@)", std::regex::icase);
  if (std::error_code unreadable; !is_url(input)) {
    return std::filesystem::exists(input, unreadable) ? input : std::regex_replace(input, mistyped, "$1***@");
  }
  // Cameras also take secrets in the path, as in /user=admin_password=secret_channel=1. Nothing says where such a value
  // ends, so all up to the next parameter goes.
  static const std::regex parameter("(" + kSecretName + ")[^&]*", std::regex::icase);
  static const std::regex password(R"(^(\w+://[^:/?#\[]*:)[^/]*@)");
  const std::string rest = std::regex_replace(with_encoded_password(input), password, "$1***@");
  return std::regex_replace(rest, parameter, "$1***");
}

std::string with_encoded_password(const std::string& typed) {
  if (is_too_long(typed)) return typed;
  std::string url = with_encoded_parameter(typed);
  static const std::regex credentials(R"(^(\w+://[^:/?#\[]*:)([\s\S]*)(@[^@]*)$)");
  static const std::regex valid(R"(^(?:[\w.~!$&'()*+,;=:-]|%[0-9A-Fa-f]{2})*$)");
  static const std::regex port_and_path(R"(^\d{1,5}/.*[?=].*)");  // host:554/path?mail=a@b has no password
  std::smatch parts;
  if (!std::regex_match(url, parts, credentials)) return url;
  const std::string password = parts[2];
  if (std::regex_match(password, valid) || std::regex_match(password, port_and_path)) return url;
  return parts[1].str() + percent_encoded(password) + parts[3].str();
}

std::string with_credentials(const std::string& url, const std::string& user, const std::string& password) {
  static const std::regex start(R"(^(\w+://)(?:([^:/?#@]*)(?::[^/]*)?@)?)");
  const std::string encoded = with_encoded_password(url);
  std::smatch parts;
  if (is_too_long(url) || !std::regex_search(encoded, parts, start)) return url;
  return std::format("{}{}:{}@{}", parts[1].str(), user.empty() ? parts[2].str() : percent_encoded(user),
                     percent_encoded(password), parts.suffix().str());
}

std::string host_of(const std::string& url) {
  static const std::regex host(R"(^\w+://(?:[^/]*@)?(\[[^\]]*\]|[^:/?#]*))");
  const std::string encoded = with_encoded_password(url);
  std::smatch parts;
  return !is_too_long(url) && std::regex_search(encoded, parts, host) ? parts[1].str() : "";
}

}  // namespace stillwatch::media
