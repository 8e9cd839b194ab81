#include "stillwatch/track/mosaic.h"

#include <opencv2/geometry/2d.hpp>
#include <opencv2/imgproc.hpp>
#include <random>

#include "support.h"

namespace stillwatch::track {
namespace {

TEST(Mosaic, ShowsEveryWindowWithinItsLimitAndMapsBoxesBack) {
  std::mt19937 random(4);
  const auto between = [&](int low, int high) { return std::uniform_int_distribution(low, high)(random); };
  for (int trial = 0; trial < 40; ++trial) {
    const Size size{between(200, 1920), between(200, 1080)};
    std::vector<Window> windows(between(1, 12));
    for (Window& window : windows) {
      const cv::Rect area(between(0, size.width - 90), between(0, size.height - 90), 90, 90);
      window = {image::box_of(area), static_cast<float>(between(5, 20)) / 10};
    }
    const Box marked = windows[0].area.grown(-25, -25);
    cv::Mat pixels = cv::Mat::zeros(size.height, size.width, CV_8UC3);
    pixels(image::rect_of(marked, size)) = cv::Scalar::all(255);

    const Mosaic mosaic(windows, size, 300'000);
    EXPECT_LE(mosaic.size().area(), 300'000);
    EXPECT_EQ(mosaic.size().width % 32 + mosaic.size().height % 32, 0);
    for (const Window& window : windows) EXPECT_GT(mosaic.scale_at(window.area.grown(-25, -25)), 0);

    cv::Mat white;
    cv::inRange(mosaic.render(*image::picture_of(pixels)), cv::Scalar::all(128), cv::Scalar::all(255), white);
    std::vector<std::vector<cv::Point>> outlines;
    cv::findContours(white, outlines, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
    std::vector<Object> found;
    found.reserve(outlines.size());
    for (const auto& outline : outlines) found.push_back({.box = image::box_of(cv::boundingRect(outline))});
    found = mosaic.to_picture(found);
    EXPECT_FALSE(found.empty());
    for (const Object& object : found) EXPECT_GT(iou(object.box, marked), 0.8) << trial;
  }
}

TEST(Mosaic, PacksDistantWindowsAtTheirOwnScale) {
  const Mosaic mosaic({{{0, 0, 100, 100}, 2}, {{1800, 950, 100, 100}, 2}}, {1920, 1080}, 300'000);
  EXPECT_GE(mosaic.scale_at({30, 30, 40, 40}), 1.9);
  EXPECT_GE(mosaic.scale_at({1830, 980, 40, 40}), 1.9);
  EXPECT_EQ(mosaic.scale_at({900, 500, 40, 40}), 0);
}

}  // namespace
}  // namespace stillwatch::track
