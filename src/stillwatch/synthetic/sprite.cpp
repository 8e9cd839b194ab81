#include "stillwatch/synthetic/sprite.h"

#include <array>
#include <opencv2/core.hpp>
#include <opencv2/geometry/2d.hpp>
#include <opencv2/imgproc.hpp>
#include <utility>
#include <vector>

namespace stillwatch::synthetic {
namespace {

/// Shapes are drawn 200 long about the middle of a square of this side, which leaves room to turn them.
constexpr int kCanvas = 300;
constexpr float kDrawnLength = 200;

class Painter {
 public:
  void polygon(std::vector<cv::Point> corners, const cv::Vec3b& colour) {
    for (cv::Point& corner : corners) corner += kMiddle;
    cv::fillPoly(canvas, corners, opaque(colour));
  }
  void slab(int x0, int y0, int x1, int y1, const cv::Vec3b& colour) {
    polygon({{x0, y0}, {x1, y0}, {x1, y1}, {x0, y1}}, colour);
  }
  void disc(int x, int y, int radius, const cv::Vec3b& colour) {
    cv::circle(canvas, kMiddle + cv::Point(x, y), radius, opaque(colour), cv::FILLED);
  }

  cv::Mat canvas = cv::Mat::zeros(kCanvas, kCanvas, CV_8UC4);

 private:
  static cv::Scalar opaque(const cv::Vec3b& c) { return cv::Vec4b(c[0], c[1], c[2], 255); }
  static inline const cv::Point kMiddle{kCanvas / 2, kCanvas / 2};
};

cv::Mat paint(Kind kind) {
  const cv::Vec3b dark(35, 35, 42);
  const cv::Vec3b pale(225, 225, 215);
  Painter painter;
  switch (kind) {
    case Kind::cart:
      painter.slab(-100, -55, 100, 55, {215, 175, 40});
      for (int x = -85; x < 80; x += 60) painter.slab(x, -38, x + 45, 38, {110, 70, 40});
      break;
    case Kind::drum:
      painter.disc(0, 0, 100, {40, 80, 170});
      painter.disc(0, 0, 65, {110, 160, 220});
      painter.slab(-60, -12, 60, 12, dark);
      break;
    case Kind::wedge:
      painter.polygon({{-100, -80}, {100, -20}, {100, 20}, {-100, 80}}, {190, 50, 45});
      painter.polygon({{-75, -40}, {40, 0}, {-75, 40}}, pale);
      break;
    case Kind::loader:
      painter.slab(-100, -35, 100, 35, dark);
      for (int x = -92; x < 90; x += 28) painter.slab(x, -27, x + 12, 27, pale);
      painter.slab(-90, 35, -20, 70, {50, 150, 80});
      break;
    case Kind::rotor:
      painter.slab(-100, -32, 100, 32, {230, 120, 30});
      painter.slab(-32, -100, 32, 100, {230, 120, 30});
      painter.disc(0, 0, 42, dark);
      break;
    case Kind::crawler:
      for (int x = -55; x <= 55; x += 55) painter.disc(x, 0, 45, {130, 60, 160});
      for (int x = -55; x <= 55; x += 55) painter.disc(x, 0, 18, {240, 200, 230});
      break;
    case Kind::gantry:
      painter.polygon({{-100, 0}, {-50, -85}, {50, -85}, {100, 0}, {50, 85}, {-50, 85}}, {30, 160, 160});
      for (int i = 0; i < 4; ++i) painter.slab(i % 2 * 55 - 48, i / 2 * 55 - 48, i % 2 * 55 - 8, i / 2 * 55 - 8, dark);
      break;
  }
  return painter.canvas;
}

}  // namespace

std::string_view name_of(Kind kind) {
  constexpr std::array<std::string_view, kKinds> names = {"cart",  "drum",    "wedge", "loader",
                                                          "rotor", "crawler", "gantry"};
  return names.at(std::to_underlying(kind));
}

cv::Mat texture(cv::Size size, int grain, cv::RNG& random) {
  cv::Mat coarse(size.height / grain + 2, size.width / grain + 2, CV_32F);
  random.fill(coarse, cv::RNG::NORMAL, 0, 1);
  cv::Mat smooth;
  cv::resize(coarse, smooth, size, 0, 0, cv::INTER_CUBIC);
  return smooth;
}

cv::Mat draw_sprite(Kind kind, float length, float angle, float light, uint64_t seed) {
  cv::RNG random(seed);
  cv::Mat sprite = paint(kind);
  const cv::Mat wear = light * (1 + 0.08 * texture(sprite.size(), 14, random));
  cv::Mat gain;
  cv::merge(std::vector<cv::Mat>{wear, wear, wear, cv::Mat::ones(wear.size(), CV_32F)}, gain);
  cv::multiply(sprite, gain, sprite, 1, CV_8U);
  cv::Mat turned;
  cv::warpAffine(sprite, turned, cv::getRotationMatrix2D({kCanvas / 2.0F, kCanvas / 2.0F}, angle, 1), sprite.size());
  cv::Mat alpha;
  cv::extractChannel(turned, alpha, 3);
  cv::resize(turned(cv::boundingRect(alpha)), sprite, {}, length / kDrawnLength, length / kDrawnLength, cv::INTER_AREA);
  return sprite;
}

}  // namespace stillwatch::synthetic
