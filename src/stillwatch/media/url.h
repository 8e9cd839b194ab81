#pragma once

#include <string>

namespace stillwatch::media {

bool is_url(const std::string& input);

/// The input as it may be shown: a URL's password and secret parameters become "***".
std::string redacted(const std::string& input);

/// The URL as FFmpeg needs it. People paste passwords such as p@ss:/#1 as they are, so one that could not be part of a
/// valid URL is percent-encoded; one that could is taken to be encoded already.
std::string with_encoded_password(const std::string& typed);

/// The URL with this user and password, taken letter for letter. An empty user keeps the URL's own.
std::string with_credentials(const std::string& url, const std::string& user, const std::string& password);

/// Without the port. Empty if it is no URL.
std::string host_of(const std::string& url);

}  // namespace stillwatch::media
