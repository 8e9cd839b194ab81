#include "stillwatch/media/url.h"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <format>
#include <memory>
#include <ranges>

#include "stillwatch/core/limits.h"
#include "stillwatch/core/text.h"

namespace stillwatch::media {
namespace {

using namespace std::string_view_literals;
using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
/// Parts of the names that cameras give to parameters which hold a secret.
constexpr std::array kSecretNames = {"pass"sv,  "pw"sv,  "psw"sv,  "loginpas"sv, "secret"sv,
                                     "token"sv, "key"sv, "auth"sv, "sig"sv};

/// How many characters at the start are letters, digits or among `others`.
size_t word_length(std::string_view text, std::string_view others) {
  const auto belongs = [&](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || others.contains(c); };
  return std::ranges::find_if_not(text, belongs) - text.begin();
}

std::string percent_encoded(std::string_view text) {
  if (text.empty()) return "";  // To libcurl, a length of 0 means that it should look for the end.
  return CurlText(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free).get();
}

std::string percent_decoded(const std::string& text) {
  return CurlText(curl_easy_unescape(nullptr, text.c_str(), 0, nullptr), curl_free).get();
}

/// Whether RFC 3986 allows it as it is.
bool is_valid_password(std::string_view text) {
  const auto is_hex = [&](size_t i) { return i < text.size() && std::isxdigit(static_cast<unsigned char>(text[i])); };
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '%' && !(is_hex(i + 1) && is_hex(i + 2))) return false;
  }
  return word_length(text, "%_.~!$&'()*+,;=:-") == text.size();
}

/// In host:554/path?mail=a@b, what lies between the colon and the @ is no password.
bool is_port_and_query(std::string_view text, std::string_view after) {
  const size_t digits = text.find_first_not_of("0123456789");
  return digits >= 1 && digits <= 5 && text[digits] == '/' &&
         (text.contains('?') || (text.contains('=') && !after.contains('/')));
}

/// The @ that may end a password. In user:secret@host/path?mail=a@b it is not the last.
size_t end_of_credentials(std::string_view text) {
  const size_t last = text.rfind('@');
  const size_t query = text.rfind('?', last);
  if (last == kNowhere || query == kNowhere || text.substr(last).contains('/')) return last;
  const size_t earlier = text.rfind('@', query);
  return earlier != kNowhere && text.find('/', earlier) < query && text.find('=', query) < last ? earlier : last;
}

/// Nothing says which of a query's values are secret, and one with no name may be a token.
std::string with_query_hidden(std::string_view location) {
  const size_t query = location.find('?');
  if (query == kNowhere) return std::string(location);
  const auto hidden = [](const auto& part) {
    const std::string_view parameter(part);
    return parameter.empty() ? "" : std::format("{}***", parameter.substr(0, parameter.find('=') + 1));
  };
  return std::format("{}?{}", location.substr(0, query),
                     join(location.substr(query + 1) | std::views::split('&') | std::views::transform(hidden), "&"));
}

/// Where the value of the first secret parameter after `from` starts.
size_t find_secret(std::string_view text, size_t from) {
  for (size_t equals = text.find('=', from); equals != kNowhere; equals = text.find('=', equals + 1)) {
    const std::string_view before = text.substr(0, equals);
    const std::string name = lower_case(before.substr(before.find_last_not_of(kLetters) + 1));
    if (std::ranges::any_of(kSecretNames, [&](std::string_view part) { return name.contains(part); }))
      return equals + 1;
  }
  return kNowhere;
}

/// Cameras also take secrets in the path, as in /user=admin_password=secret_channel=1. Nothing says where such a value
/// ends, so it is all up to the next parameter.
template <class Change>
std::string with_changed_secrets(std::string_view text, const Change& change) {
  std::string changed;
  size_t done = 0;
  for (size_t start = find_secret(text, 0); start != kNowhere; start = find_secret(text, done)) {
    changed += text.substr(done, start - done);
    done = std::min(text.find('&', start), text.size());
    changed += change(changed, text.substr(start, done - start));
  }
  return changed += text.substr(done);
}

std::string with_secrets_hidden(std::string_view location) {
  return with_changed_secrets(location, [](std::string_view, std::string_view) { return "***"; });
}

/// Empty if it has none.
std::string part_of(const std::string& url, CURLUPart part) {
  if (url.contains('\0')) return "";  // libcurl would read only up to it.
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  char* text = nullptr;
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), CURLU_NON_SUPPORT_SCHEME | CURLU_ALLOW_SPACE) !=
          CURLUE_OK ||
      curl_url_get(parsed.get(), part, &text, 0) != CURLUE_OK) {
    return "";
  }
  return CurlText(text, curl_free).get();
}

/// Where the password would start in a URL such as rtsp:/admin:secret@camera or admin:secret@camera.
size_t password_of_mistyped(std::string_view text) {
  const auto after_user = [&](size_t start) {
    const size_t end = start + word_length(text.substr(start), "_.-");
    return end > start && text.substr(end).starts_with(':') ? end + 1 : kNowhere;
  };
  constexpr std::array kSchemes = {"rtsp"sv, "rtsps"sv, "rtmp"sv, "rtmps"sv, "http"sv, "https"sv};
  size_t user = word_length(text, "_");
  if (!std::ranges::contains(kSchemes, lower_case(text.substr(0, user)))) return after_user(0);
  while (user < text.size() && word_length(text.substr(user, 1), "_") == 0) ++user;
  return after_user(user) < text.rfind('@') ? after_user(user) : after_user(0);
}

}  // namespace

bool is_url(std::string_view input) {
  const size_t length = word_length(input.substr(0, 61), "+");
  return length > 0 && kLetters.contains(input.front()) && input.substr(length).starts_with("://");
}

// No parser of valid URLs can find a password that was pasted raw, so the credentials come off before libcurl sees it.
Url Url::split(std::string_view typed) {
  Url url;
  url.scheme_ = typed.substr(0, typed.find(':'));
  const std::string_view rest = typed.substr(url.scheme_.size() + "://"sv.size());
  const std::string_view first = rest.substr(0, rest.find_first_of(":/?#["));
  size_t at = end_of_credentials(rest);
  const bool has_colon = at != kNowhere && at > first.size() && rest[first.size()] == ':';
  const std::string_view password = has_colon ? rest.substr(first.size() + 1, at - first.size() - 1) : "";
  if (has_colon && !is_port_and_query(password, rest.substr(at))) {
    url.user_ = first;
    url.password_ = is_valid_password(password) ? std::string(password) : percent_encoded(password);
  } else if (at = first.rfind('@'); at != kNowhere) {
    url.user_ = first.substr(0, at);
  }
  url.location_ = at == kNowhere ? rest : rest.substr(at + 1);
  return url;
}

std::optional<Url> Url::parse(std::string_view typed) {
  if (!is_url(typed)) return std::nullopt;
  if (typed.size() > limits::kAddressBytes) return split(typed);  // It is never opened.
  // A # in a secret would end the query, and an @ would be taken for the end of a password.
  return split(with_changed_secrets(typed, [](std::string_view before, std::string_view secret) {
    const bool in_query = "?&"sv.contains(before[before.find_last_not_of(kLetters, before.size() - 2)]);
    if (!in_query || secret.find_first_of("#@ ") == kNowhere) return std::string(secret);
    // In user:a&key=b@camera/path, it is all one password.
    const Url start = split(before);
    const size_t slash = start.location_.find('/');
    // libcurl would take user:/a?key=b for a host with an empty port.
    const bool has_path = slash != kNowhere && !start.location_.substr(0, slash).ends_with(':');
    return has_path && !start.host().empty() ? percent_encoded(secret) : std::string(secret);
  }));
}

std::string Url::host() const { return part_of(std::format("{}://{}", scheme_, location_), CURLUPART_HOST); }

std::string Url::bare_host() const {
  const std::string name = host();
  return name.starts_with('[') ? name.substr(1, name.size() - 2) : name;
}

int Url::port() const {
  const std::string typed = part_of(std::format("{}://{}", scheme_, location_), CURLUPART_PORT);
  if (!typed.empty()) return std::stoi(typed);
  return scheme_ == "rtsp" ? 554 : scheme_ == "rtsps" ? 322 : scheme_.ends_with('s') ? 443 : 80;
}

std::string Url::typed_host() const {
  return location_.substr(0, location_.starts_with('[') ? location_.find(']') + 1 : location_.find_first_of(":/?#"));
}

std::string Url::text(std::string_view password, std::string_view location) const {
  return std::format("{}://{}{}{}{}{}", scheme_, user_.value_or(""), password_ ? ":" : "", password_ ? password : "",
                     user_ ? "@" : "", location);
}

std::string Url::shown() const { return text("***", with_secrets_hidden(with_query_hidden(location_))); }

std::string Url::identity() const { return text("***", with_secrets_hidden(location_)); }

std::string Url::target_with_secrets() const {
  return location_.substr(std::min(location_.find_first_of("/?"), location_.size()));
}

std::pair<std::string, std::string> Url::credentials() const {
  return {percent_decoded(user_.value_or("")), percent_decoded(password_.value_or(""))};
}

std::string Url::with_secrets() const { return text(password_.value_or(""), location_); }

Url Url::with_credentials(std::string_view user, std::string_view password) const {
  Url url = *this;
  url.user_ = user.empty() ? user_.value_or("") : percent_encoded(user);
  url.password_ = percent_encoded(password);
  return url;
}

std::string VideoSource::shown() const {
  if (url_) return url_->shown();
  const size_t at = path_.rfind('@');
  const size_t password = password_of_mistyped(path_);
  std::error_code unreadable;
  if (std::filesystem::exists(path_, unreadable)) return path_;
  const bool has_password = at != kNowhere && password <= at;
  const std::string text = has_password ? std::format("{}***{}", path_.substr(0, password), path_.substr(at)) : path_;
  return text.contains('=') ? with_query_hidden(text) : text;
}

std::string redacted(const std::string& input) {
  if (input.size() > limits::kAddressBytes) return std::format("an address of {} bytes", input.size());
  return VideoSource(input).shown();
}

}  // namespace stillwatch::media
