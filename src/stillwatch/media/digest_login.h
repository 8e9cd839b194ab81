#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "stillwatch/media/url.h"

namespace stillwatch::media {

/// Digest access authentication with the SHA-2 hashes of RFC 7616, of which FFmpeg knows none.
class DigestLogin {
 public:
  /// Nothing unless `header` is a WWW-Authenticate line that asks for such a digest.
  static std::optional<DigestLogin> asked_by(std::string_view header);

  /// The Authorization line for one request, with its line end. The user and the password are those of `url`.
  std::string header_for(const Url& url, std::string_view method, std::string_view target);

 private:
  std::map<std::string, std::string> challenge_;
  int uses_ = 0;
};

}  // namespace stillwatch::media
