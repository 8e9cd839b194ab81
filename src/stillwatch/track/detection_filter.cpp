#include "stillwatch/track/detection_filter.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace stillwatch::track {
namespace {

/// The margin of a detection that is beyond doubt.
constexpr float kSureMargin = 5;

bool is_furnishing(const std::string& label) {
  static const std::set<std::string> labels = {
      "apple",         "backpack",     "banana",        "baseball bat", "baseball glove", "bed",       "bench",
      "book",          "bottle",       "bowl",          "broccoli",     "cake",           "carrot",    "cell phone",
      "chair",         "clock",        "couch",         "cup",          "dining table",   "donut",     "fire hydrant",
      "fork",          "frisbee",      "hair drier",    "handbag",      "hot dog",        "keyboard",  "kite",
      "knife",         "laptop",       "microwave",     "mouse",        "orange",         "oven",      "parking meter",
      "pizza",         "potted plant", "refrigerator",  "remote",       "sandwich",       "scissors",  "sink",
      "skateboard",    "skis",         "snowboard",     "spoon",        "sports ball",    "stop sign", "suitcase",
      "surfboard",     "teddy bear",   "tennis racket", "tie",          "toaster",        "toilet",    "toothbrush",
      "traffic light", "tv",           "umbrella",      "vase",         "wine glass"};
  return labels.contains(label);
}

bool is_luggage(const std::string& label) { return label == "backpack" || label == "handbag" || label == "suitcase"; }

float log_odds(float score) {
  const float bounded = std::clamp(score, 1e-3F, 0.999F);
  return std::log(bounded / (1 - bounded));
}

bool is_redundant(const Detection& detection, const std::vector<Detection>& better, const Parameters& parameters) {
  return std::ranges::any_of(better, [&](const Detection& other) {
    const bool alike = is_person(other.label) == is_person(detection.label);
    return iou(other.box, detection.box) > (alike ? parameters.duplicate_iou : 0.7F);
  });
}

}  // namespace

float margin_of(float score, float threshold) { return std::min(log_odds(score) - log_odds(threshold), kSureMargin); }

float DetectionFilter::least_score(const Parameters& parameters) const {
  return is_fixed ? threshold : 1 / (1 + std::exp(-log_odds(threshold) - parameters.least_margin));
}

Detections DetectionFilter::apply(std::vector<Object> objects, Size frame, const Parameters& parameters) const {
  std::ranges::stable_sort(objects, std::greater{}, &Object::score);
  Detections detections;
  for (Object& object : objects) {
    Detection detection{object.box, std::move(*object.label), object.score, margin_of(object.score, threshold)};
    // Shown nothing but noise or fog, DETR tends to call the whole picture something.
    const bool fills_picture =
        share_inside(Box::covering(frame), detection.box) > 0.9F && detection.margin < kSureMargin / 2;
    if (detection.box.empty() || fills_picture) continue;
    if (is_fixed) detection.margin = kSureMargin;
    if (!all_classes && is_furnishing(detection.label) && !std::ranges::contains(classes, detection.label)) {
      if (is_luggage(detection.label)) detections.luggage.push_back(std::move(detection));
    } else if (!is_redundant(detection, detections.objects, parameters)) {
      detections.objects.push_back(std::move(detection));
    }
  }
  return detections;
}

}  // namespace stillwatch::track
