#include "stillwatch/synthetic/yard.h"

#include <algorithm>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "stillwatch/image/picture.h"

namespace stillwatch::synthetic {
namespace {

cv::Mat draw_ground(Size size, cv::RNG& random) {
  const cv::Size pixels(size.width, size.height);
  const cv::Mat concrete = 118 + 8 * texture(pixels, std::max(size.height / 5, 1), random) +
                           4 * texture(pixels, std::max(size.height / 40, 1), random) + 4 * texture(pixels, 3, random);
  cv::Mat ground;
  cv::merge(std::vector<cv::Mat>{concrete + 3, concrete, concrete - 5}, ground);
  ground.convertTo(ground, CV_8U);
  const int stroke = std::max(1, size.height / 270);
  for (int joint = 1; joint < 6; ++joint) {
    const int x = size.width * joint / 6;
    cv::line(ground, {x, 0}, {x - size.width / 20, size.height}, {92, 90, 86}, stroke, cv::LINE_AA);
  }
  cv::line(ground, {0, size.height * 6 / 10}, {size.width, size.height * 55 / 100}, {190, 175, 110}, 2 * stroke,
           cv::LINE_AA);
  return ground;
}

void paste(const cv::Mat& sprite, const Box& box, cv::Mat& frame) {
  const cv::Rect area = image::rect_of(box.grown(2, 2), image::size_of(frame));
  if (area.empty()) return;
  cv::Mat placed;
  cv::warpAffine(sprite, placed, cv::Matx23f(1, 0, box.left - area.x, 0, 1, box.top - area.y), area.size());
  for (int y = 0; y < area.height; ++y) {
    for (int x = 0; x < area.width; ++x) {
      const auto& over = placed.at<cv::Vec4b>(y, x);
      auto& under = frame.at<cv::Vec3b>(area.y + y, area.x + x);
      under = under * (1 - over[3] / 255.0) + cv::Vec3b(over[0], over[1], over[2]);
    }
  }
}

}  // namespace

std::vector<Actor> standard_actors() {
  return {
      {Kind::cart, 0.2F, 0, 1, {{0.5, {-0.1F, 0.3F}}, {6, {0.42F, 0.32F}}, {12, {0.42F, 0.32F}}, {19, {1.1F, 0.3F}}}},
      {Kind::drum, 0.11F, 20, 1, {{1, {1.06F, 0.72F}}, {8, {0.2F, 0.8F}}, {60, {0.2F, 0.8F}}}},
      {Kind::wedge, 0.15F, 15, 1, {{2, {-0.07F, 0.78F}}, {13, {1.07F, 0.56F}}}},
      {Kind::loader, 0.22F, 90, 1, {{8, {0.78F, 1.14F}}, {18, {0.84F, -0.14F}}}},
      {Kind::crawler,
       0.08F,
       0,
       1,
       {{4, {1.04F, 0.12F}}, {11, {0.6F, 0.1F}}, {14, {0.6F, 0.1F}}, {22, {-0.04F, 0.14F}}}},
  };
}

Yard::Yard(YardOptions options) : options_(std::move(options)) {
  cv::RNG random(options_.seed);
  ground_ = draw_ground(options_.size, random);
  noise_.create(2 * ground_.rows, 2 * ground_.cols, CV_8SC3);
  // Given plain numbers for several channels, OpenCV 5.0 draws from other distributions.
  random.fill(noise_, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(options_.noise));
  for (const Actor& actor : options_.actors) {
    sprites_.push_back(draw_sprite(actor.kind, actor.length * ground_.rows, actor.angle, actor.light, random.next()));
  }
}

std::optional<Box> Yard::box_of(int actor, int frame) const {
  const std::vector<Waypoint>& path = options_.actors[actor].path;
  const double time = time_of(frame);
  const auto to = std::ranges::upper_bound(path, time, {}, &Waypoint::time);
  if (to == path.begin() || to == path.end()) return std::nullopt;
  const Waypoint& from = *(to - 1);
  const auto share = static_cast<float>((time - from.time) / (to->time - from.time));
  const Point centre{std::lerp(from.place.x, to->place.x, share) * ground_.cols,
                     std::lerp(from.place.y, to->place.y, share) * ground_.rows};
  return Box::around(centre, sprites_[actor].cols, sprites_[actor].rows);
}

cv::Mat Yard::render(int frame) const {
  cv::Mat pixels = ground_.clone();
  for (int actor = 0; actor < std::ssize(sprites_); ++actor) {
    if (const std::optional<Box> box = box_of(actor, frame)) paste(sprites_[actor], *box, pixels);
  }
  cv::RNG random(options_.seed + 7919 * static_cast<uint64_t>(frame + 1));
  const cv::Rect part{random.uniform(0, pixels.cols), random.uniform(0, pixels.rows), pixels.cols, pixels.rows};
  cv::add(pixels, noise_(part), pixels, cv::noArray(), CV_8U);
  return pixels;
}

std::vector<Yard::Seen> Yard::truth(int frame) const {
  std::vector<Seen> seen;
  const Box whole = Box::covering(options_.size);
  for (int actor = 0; actor < std::ssize(sprites_); ++actor) {
    const std::optional<Box> box = box_of(actor, frame);
    if (box && share_inside(*box, whole) >= 0.5F) seen.push_back({actor, intersection(*box, whole)});
  }
  return seen;
}

}  // namespace stillwatch::synthetic
