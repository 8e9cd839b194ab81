#include "stillwatch/discover/view.h"

#include <cmath>
#include <opencv2/core.hpp>

namespace stillwatch::discover {
namespace {

Box square_around(const Box& box) {
  const float side = std::max(kCutoutReach * std::max(box.width, box.height), 4.0F);
  return Box::around(box.centre(), side, side);
}

}  // namespace

cv::Mat cut_out(const image::Picture& picture, const Box& box) {
  const Box square = square_around(box);
  const cv::Rect region = image::rect_of(square, picture.size());
  const float scale = kCutoutSide / square.width;
  const cv::Rect place = image::rect_of(image::box_of(region).moved(-square.left, -square.top).scaled(scale, scale),
                                        {kCutoutSide, kCutoutSide});
  if (region.empty() || place.empty()) return cv::Mat::zeros(kCutoutSide, kCutoutSide, CV_8UC3);
  cv::Mat cutout;
  cv::copyMakeBorder(picture.rgb_part(region, {place.width, place.height}), cutout, place.y, kCutoutSide - place.br().y,
                     place.x, kCutoutSide - place.br().x, cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
  return cutout;
}

bool Cutout::take_ground(const Located& located, const image::Picture& picture) {
  const Box place = box.grown(0.15F * box.width, 0.15F * box.height);
  const auto covers = [&](const Object& object) { return !intersection(object.box, place).empty(); };
  if (!ground.empty() || std::ranges::any_of(located.objects, covers)) return false;
  ground = cut_out(picture, box);
  return true;
}

Box box_in_cutout(const Box& box) {
  const float scale = kCutoutSide / (kCutoutReach * std::max({box.width, box.height, 1.0F}));
  return Box::around({kCutoutSide / 2.0F, kCutoutSide / 2.0F}, box.width * scale, box.height * scale);
}

std::vector<Region> regions_in_cutout(std::vector<Region> regions, const Box& box, Size frame) {
  const Box square = square_around(box).rescaled(frame, {1, 1});
  for (Region& region : regions) {
    for (Point& p : region.corners) p = {(p.x - square.left) / square.width, (p.y - square.top) / square.height};
  }
  return regions;
}

float clarity_of(const Object& object, const Located& located) {
  const Box& box = object.box;
  // Boxes are cut at the border, so one that comes near it may be only a part of its object.
  const float margin = 1 + 0.04F * std::max(box.width, box.height);
  const Box near = box.grown(margin, margin);
  const bool whole = intersection(near, Box::covering(located.size)).area() > 0.999F * near.area();
  float hidden = 0;
  for (const Object& other : located.objects) {
    if (&other != &object) hidden += share_inside(near, other.box);
  }
  return (whole ? 1 : 0.3F) / (1 + 4 * hidden);
}

}  // namespace stillwatch::discover
