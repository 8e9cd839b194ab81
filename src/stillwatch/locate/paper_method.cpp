#include "stillwatch/locate/paper_method.h"

#include <opencv2/geometry/2d.hpp>
#include <opencv2/imgproc.hpp>
#include <utility>

namespace stillwatch::locate {
namespace {

cv::Mat moving_mask(const flow::Field& field, float min_flow) {
  const cv::Mat u = cv::Mat(field.u).reshape(1, field.height);
  const cv::Mat v = cv::Mat(field.v).reshape(1, field.height);
  return (cv::abs(u) >= min_flow) | (cv::abs(v) >= min_flow);
}

float aspect_similarity(const Box& a, const Box& b) {
  const float ratio = (a.width * b.height) / (a.height * b.width);
  return std::min(ratio, 1 / ratio);
}

}  // namespace

PaperMethod::PaperMethod(const PaperOptions& options, std::optional<float> confidence, Resources resources)
    : options_(options), confidence_(confidence), resources_(std::move(resources)), flow_(options.flow) {
  options.check();
}

std::vector<Object> PaperMethod::look(const image::Frame& frame) {
  std::vector<Object> named;
  std::vector<Object> moving;
  resources_.pool.for_each(2, [&](int proposer) {
    if (proposer == 0) {
      named = network_proposals(*frame.picture);
    } else {
      moving = flow_proposals(*frame.picture);
    }
  });
  const auto timing = resources_.times.measure("fusion");
  return fuse(std::move(named), std::move(moving), options_);
}

std::vector<Object> PaperMethod::network_proposals(const image::Picture& picture) const {
  const detect::Detector* detector = resources_.detector.get();
  if (detector == nullptr) return {};
  const auto timing = resources_.times.measure("network");
  const Size size = detector->fixed_size() ? picture.size() : options_.network_size;
  std::vector<Object> objects = detector->detect(picture.rgb(size), confidence_.value_or(detector->usual_threshold()));
  for (Object& object : objects) object.box = object.box.rescaled(size, picture.size());
  return objects;
}

std::vector<Object> PaperMethod::flow_proposals(const image::Picture& picture) {
  const auto timing = resources_.times.measure("flow");
  if (std::exchange(last_size_, picture.size()) != picture.size()) flow_.restart();
  cv::Mat grey;
  cv::GaussianBlur(picture.grey(options_.flow_size), grey, {options_.blur, options_.blur}, 0);
  const flow::Field* field = flow_.next(flow::view_of(grey), resources_.pool);
  if (field == nullptr) return {};

  cv::Mat mask;
  cv::medianBlur(moving_mask(*field, options_.min_flow), mask, options_.median);
  std::vector<std::vector<cv::Point>> contours;
  cv::findContours(mask, contours, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
  std::vector<Object> objects;
  for (const std::vector<cv::Point>& contour : contours) {
    const auto area = static_cast<float>(cv::contourArea(contour));
    if (area < options_.min_area) continue;
    objects.push_back({.box = image::box_of(cv::boundingRect(contour)).rescaled(options_.flow_size, picture.size()),
                       .source = Source::motion,
                       .score = area / options_.flow_size.area()});
  }
  return objects;
}

std::vector<Object> fuse(std::vector<Object> named, std::vector<Object> moving, const PaperOptions& options) {
  named = suppress_overlaps(std::move(named), options.max_iou);
  moving = suppress_overlaps(std::move(moving), options.max_iou);
  std::erase_if(moving, [&](const Object& mover) {
    return std::ranges::any_of(named, [&](const Object& other) {
      return iou(mover.box, other.box) > options.max_iou &&
             aspect_similarity(mover.box, other.box) > options.same_shape;
    });
  });
  named.append_range(moving);
  return named;
}

}  // namespace stillwatch::locate
