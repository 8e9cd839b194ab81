#pragma once

#include <string>

namespace stillwatch::media {

bool is_url(const std::string& input);

/// The input as it may be shown: a URL's password and secret parameters become "***".
std::string redacted(const std::string& input);

/// The URL as FFmpeg needs it. People paste passwords such as p@ss:/#1 as they are, so one that could not be part of a
/// valid URL is percent-encoded; one that could is taken to be encoded already.
std::string with_encoded_password(const std::string& url);

}  // namespace stillwatch::media
