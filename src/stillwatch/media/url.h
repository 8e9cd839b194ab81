#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace stillwatch::media {

bool is_url(std::string_view input);

/// A URL that keeps its secrets: it converts to no text, and what it gives may be printed unless it says otherwise.
class Url {
 public:
  Url() = default;

  /// Nothing unless is_url(). People paste passwords such as p@ss:/#1 as they are, so one that could not be part of a
  /// valid URL is percent-encoded; one that could is taken to be encoded already.
  static std::optional<Url> parse(std::string_view typed);

  const std::string& scheme() const { return scheme_; }
  /// Without the port. Empty where there is none, as in FFmpeg's udp://:1234.
  std::string host() const;
  /// The same as it was typed, where libcurl would shorten an address.
  std::string typed_host() const;
  /// Without the brackets of an IPv6 address.
  std::string bare_host() const;
  /// Its own, or that of its scheme.
  int port() const;
  /// Its password and each value in its query are "***".
  std::string shown() const;
  /// Tells the channels of a recorder apart, and stays the same when a password changes. It may hold a secret whose
  /// name does not give it away, so keep only a hash of it.
  std::string identity() const;

  // Only for what connects.
  std::string with_secrets() const;
  /// The path and the query.
  std::string target_with_secrets() const;
  /// The user and the password, decoded.
  std::pair<std::string, std::string> credentials() const;

  /// With this user and password, taken letter for letter. An empty user keeps its own.
  Url with_credentials(std::string_view user, std::string_view password) const;

  bool operator==(const Url&) const = default;

 private:
  static Url split(std::string_view typed);
  std::string text(std::string_view password, std::string_view location) const;

  std::string scheme_;
  std::optional<std::string> user_;
  std::optional<std::string> password_;
  /// From the host on, as it was typed: cameras are fussy, and what is stored about one is keyed on its text.
  std::string location_;
};

/// Where video comes from: a URL, a device or a file. Like a Url, it keeps its secrets.
class VideoSource {
 public:
  VideoSource() = default;
  explicit VideoSource(const std::string& typed) : url_(Url::parse(typed)), path_(url_ ? "" : typed) {}
  explicit VideoSource(Url url) : url_(std::move(url)) {}

  const std::optional<Url>& url() const { return url_; }
  /// Also hides the password of a URL that was mistyped, and so is taken for a file's name.
  std::string shown() const;
  /// See Url::identity().
  std::string identity() const { return url_ ? url_->identity() : shown(); }
  /// Only for opening it.
  std::string with_secrets() const { return url_ ? url_->with_secrets() : path_; }

  bool operator==(const VideoSource&) const = default;

 private:
  std::optional<Url> url_;
  std::string path_;
};

/// An input as it may be shown.
std::string redacted(const std::string& input);

}  // namespace stillwatch::media
