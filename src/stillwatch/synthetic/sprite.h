#pragma once

#include <opencv2/core/mat.hpp>
#include <string_view>

namespace stillwatch::synthetic {

/// Made-up ground equipment, which no public model has a name for.
enum class Kind { cart, drum, wedge, loader, rotor, crawler, gantry };
inline constexpr int kKinds = 7;

std::string_view name_of(Kind kind);

/// One object seen from above, as RGBA with premultiplied alpha, cropped to its outline. `length` is in pixels, `angle`
/// in degrees; `light` scales its brightness, and `seed` varies its wear.
cv::Mat draw_sprite(Kind kind, float length, float angle, float light, uint64_t seed);

/// Smooth random values of deviation about 1, with features about `grain` pixels wide.
cv::Mat texture(cv::Size size, int grain, cv::RNG& random);

}  // namespace stillwatch::synthetic
