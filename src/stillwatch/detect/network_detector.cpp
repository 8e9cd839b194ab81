#include "stillwatch/detect/network_detector.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <opencv2/core.hpp>

#include "stillwatch/core/error.h"
#include "stillwatch/image/picture.h"

namespace stillwatch::detect {
namespace {

constexpr int kPaddingLevel = 114;
constexpr float kSuppressionIou = 0.45F;
/// Suppression takes time with the square of this.
constexpr size_t kMostCandidates = 3000;

Size own_size(Size image) {
  const double shrink = std::min(1.0, static_cast<double>(nets::kLongestSide) / std::max(image.width, image.height));
  const auto side = [&](int length) { return 32 * std::max(cvRound(length * shrink / 32), 1); };
  return {side(image.width), side(image.height)};
}

/// Non-maximum suppression for each class apart, so that a rider does not suppress the bicycle.
std::vector<Object> suppress_within_classes(std::vector<Object> objects) {
  std::map<std::string, std::vector<Object>> by_label;
  for (Object& object : objects) by_label[*object.label].push_back(std::move(object));
  objects.clear();
  for (auto& [label, alike] : by_label) {
    std::ranges::move(suppress_overlaps(std::move(alike), kSuppressionIou), std::back_inserter(objects));
  }
  std::ranges::stable_sort(objects, std::greater(), &Object::score);
  return objects;
}

}  // namespace

NetworkDetector::Fitted NetworkDetector::fit(const cv::Mat& rgb) const {
  if (rgb.empty() || rgb.type() != CV_8UC3) throw std::invalid_argument("a detector takes 8-bit RGB pixels");
  const Size original = image::size_of(rgb);
  const Size size = fixed_size_.value_or(own_size(original));
  if (family_.fit == Fit::stretch || size == original)
    return {image::resized(rgb, size), Box::covering(size), original};

  const double scale =
      std::min(static_cast<double>(size.width) / rgb.cols, static_cast<double>(size.height) / rgb.rows);
  cv::Rect content(0, 0, std::max(cvRound(rgb.cols * scale), 1), std::max(cvRound(rgb.rows * scale), 1));
  if (family_.fit == Fit::pad_around) {
    content += cv::Point((size.width - content.width) / 2, (size.height - content.height) / 2);
  }
  const cv::Mat pixels(size.height, size.width, CV_8UC3, cv::Scalar::all(kPaddingLevel));
  image::resized(rgb, {content.width, content.height}).copyTo(pixels(content));
  return {pixels, image::box_of(content), original};
}

std::vector<Object> NetworkDetector::read(const Outputs& outputs, const Fitted& image, float min_score) const {
  const Size input = image::size_of(image.pixels);
  if (family_.count_classes(outputs, input) < 0) {
    throw Error("at {}x{} the detector's outputs {} are not those of {}", input.width, input.height, shapes_of(outputs),
                family_.name);
  }
  std::vector<Candidate> candidates = family_.decode(outputs, input, min_score);
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::score);
  candidates.resize(std::min(candidates.size(), kMostCandidates));

  std::vector<Object> objects;
  for (const auto& [box, class_id, score] : candidates) {
    if (!std::isfinite(box.left + box.top + box.width + box.height + score)) continue;
    const Box shown =
        box.moved(-image.content.left, -image.content.top)
            .scaled(image.original.width / image.content.width, image.original.height / image.content.height);
    const Box inside = intersection(shown, Box::covering(image.original));
    if (inside.empty()) continue;
    const std::string label = class_id < std::ssize(labels_) ? labels_[class_id] : unnamed_label(class_id);
    objects.push_back({inside, Source::network, label, score});
  }
  if (family_.needs_suppression) return suppress_within_classes(std::move(objects));
  return objects;
}

std::vector<Object> NetworkDetector::detect(const cv::Mat& rgb, float min_score) const {
  return std::move(detect_each(std::span(&rgb, 1), min_score).front());
}

std::vector<std::vector<Object>> NetworkDetector::detect_each(std::span<const cv::Mat> images, float min_score) const {
  std::vector<Fitted> fitted;
  std::ranges::transform(images, std::back_inserter(fitted), [&](const cv::Mat& rgb) { return fit(rgb); });
  std::vector<std::vector<Object>> found;
  while (found.size() < fitted.size()) {
    std::vector<nets::Pixels> batch;
    for (const Fitted& next : std::span(fitted).subspan(found.size())) {
      const Size size = image::size_of(next.pixels);
      if (std::ssize(batch) == network_.batch_size() || (!batch.empty() && size != batch.front().size)) break;
      batch.push_back({next.pixels.data, size, next.pixels.step});
    }
    for (const Outputs& outputs : network_.run(batch, family_.normalisation)) {
      found.push_back(read(outputs, fitted[found.size()], min_score));
    }
  }
  return found;
}

std::shared_ptr<const Detector> built_in_detector(const nets::Recipe& recipe, const nets::RuntimeOptions& options) {
  constexpr int kCocoIds = 91;
  if (recipe.network->role != nets::Role::detector) throw Error("{} is not a detector", recipe.network->name);
  nets::Network network(recipe, options);
  const std::optional<Size> size = network.fixed_size();
  return std::make_shared<NetworkDetector>(std::move(network), size, family_named("detr"), usual_labels(kCocoIds));
}

}  // namespace stillwatch::detect
