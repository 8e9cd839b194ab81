#pragma once

#include <cmath>

#include "stillwatch/service/http/message.h"

namespace stillwatch::service::api {

inline constexpr int kMaxId = 2'000'000'000;

/// The number that {id} stands for.
inline int id_in(const http::Request& request) {
  const double id = http::number_in(request.path.at("id")).value_or(0);
  if (!(id >= 1 && id <= kMaxId) || id != std::floor(id)) throw http::Refusal(404, "that is no id");
  return static_cast<int>(id);
}

}  // namespace stillwatch::service::api
