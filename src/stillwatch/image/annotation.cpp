#include "stillwatch/image/annotation.h"

#include <array>
#include <format>
#include <opencv2/imgproc.hpp>

namespace stillwatch::image {
namespace {

cv::Scalar colour_of(const Object& object) {
  static const std::array<cv::Scalar, 6> light_enough_for_black_text = {
      {{86, 180, 233}, {240, 180, 40}, {80, 220, 150}, {240, 228, 66}, {235, 150, 200}, {255, 140, 100}}};
  const int choice = object.track.value_or(object.source == Source::network ? 0 : 1);
  return light_enough_for_black_text[static_cast<size_t>(choice) % light_enough_for_black_text.size()];
}

std::string caption_of(const Object& object) {
  if (!object.track) return object.label.value_or("motion");
  return std::format("{}#{}", object.label ? *object.label + " " : "", *object.track);
}

}  // namespace

cv::Mat annotated(const Picture& picture, const std::vector<Object>& objects, Size size) {
  cv::Mat canvas = picture.rgb(size).clone();
  const int line = std::max(1, size.height / 480);
  const double text_scale = std::max(0.35, size.height / 1500.0);
  for (const Object& object : objects) {
    const cv::Rect rect = rect_of(object.box.rescaled(picture.size(), size), size);
    cv::rectangle(canvas, rect, colour_of(object), line + 1);
    const std::string caption = caption_of(object);
    int descent = 0;
    const cv::Size text = cv::getTextSize(caption, cv::FONT_HERSHEY_SIMPLEX, text_scale, line, &descent);
    const cv::Size plate(text.width + 4, text.height + descent + 2);
    const cv::Point corner(std::min(rect.x, size.width - plate.width), std::max(rect.y - plate.height, 0));
    cv::rectangle(canvas, cv::Rect(corner, plate), colour_of(object), cv::FILLED);
    cv::putText(canvas, caption, corner + cv::Point(2, text.height + 2), cv::FONT_HERSHEY_SIMPLEX, text_scale, 0, line,
                cv::LINE_AA);
  }
  return canvas;
}

}  // namespace stillwatch::image
