#include "stillwatch/scene/features.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "stillwatch/scene/motion.h"

namespace stillwatch::scene {
namespace {

constexpr Size kInputSize{224, 224};
constexpr Size kThumbnailSize{16, 16};

/// `two_sided` features mean something at their low end too; those that come out of a rectifier do not.
void pool(const nets::FeatureMap& map, bool two_sided, Features& features) {
  const int cells = map.rows * map.columns;
  std::vector<Point> places(cells);
  for (int i = 0; i < cells; ++i) {
    const int row = i / map.columns;
    places[i] = {(i % map.columns + 0.5F) / map.columns - 0.5F, (row + 0.5F) / map.rows - 0.5F};
  }
  for (int c = 0; c < map.channels; ++c) {
    const std::span<const float> values = map.channel(c);
    float sum = 0;
    float squares = 0;
    float highest = values[0];
    float lowest = values[0];
    Point moment;
    for (int i = 0; i < cells; ++i) {
      sum += values[i];
      squares += values[i] * values[i];
      highest = std::max(highest, values[i]);
      lowest = std::min(lowest, values[i]);
      moment = {moment.x + values[i] * places[i].x, moment.y + values[i] * places[i].y};
    }
    const float mean = sum / cells;
    features[View::mean].push_back(mean);
    if (cells == 1) continue;
    // The second root keeps a few large channels from dominating the rest.
    features[View::spread].push_back(std::sqrt(std::sqrt(std::max(squares / cells - mean * mean, 0.0F))));
    features[View::extremes].push_back(highest);
    if (two_sided) features[View::extremes].push_back(lowest);
    features[View::layout].push_back(moment.x / cells);
    features[View::layout].push_back(moment.y / cells);
  }
}

/// Of length 1 around a mean of 0, so that a copy which is brighter or has more contrast is still a copy.
std::vector<float> thumbnail_of(const cv::Mat& grey) {
  cv::Mat small;
  image::resized(grey, kThumbnailSize).convertTo(small, CV_32F);
  cv::normalize(small - cv::mean(small), small);
  return {small.begin<float>(), small.end<float>()};
}

std::vector<float> detail_of(const cv::Mat& rgb) {
  cv::Mat grey;
  cv::Mat edges;
  cv::Scalar mean;
  cv::Scalar contrast;
  cv::cvtColor(rgb, grey, cv::COLOR_RGB2GRAY);
  grey = image::resized(grey, {kInputSize.width / 4, kInputSize.height / 4});  // Small enough to be rid of noise.
  cv::meanStdDev(grey, mean, contrast);
  cv::Laplacian(grey, edges, CV_16S);
  const double detail = cv::norm(edges, cv::NORM_L1) / static_cast<double>(edges.total());
  return {static_cast<float>(detail), static_cast<float>(detail / (contrast[0] + 1))};
}

struct Cover {
  cv::Scalar colour;
  double folds;  ///< The deviations of broad shading and of sensor noise, in grey levels.
  double noise;
  bool caption = false;
};

cv::Mat draw(const Cover& cover, cv::RNG& random) {
  const cv::Size size(320, 240);
  cv::Mat shading(5, 5, CV_32F);
  cv::Mat noise(size, CV_32F);
  random.fill(shading, cv::RNG::NORMAL, 0, cover.folds);
  random.fill(noise, cv::RNG::NORMAL, 0, cover.noise);
  cv::resize(shading, shading, size, 0, 0, cv::INTER_CUBIC);
  cv::Mat pixels;
  cv::cvtColor(shading + noise, pixels, cv::COLOR_GRAY2RGB);
  cv::Mat(pixels + cover.colour).convertTo(pixels, CV_8U);
  if (cover.caption) cv::putText(pixels, "CAM 2 08:15:30", {8, 20}, cv::FONT_HERSHEY_PLAIN, 1, cv::Scalar::all(255));
  return pixels;
}

}  // namespace

std::shared_ptr<const nets::Backbone> BackboneSource::load(nets::RuntimeOptions runtime) const {
  if (runtime.precision == nets::Precision::automatic && onnx.empty() &&
      std::ranges::contains(nets::available_targets(), nets::Target{runtime.device, precision})) {
    runtime.precision = precision;
  }
  return std::make_shared<nets::Backbone>(nets::BackboneOptions{.name = name, .onnx = onnx, .runtime = runtime});
}

Describer::Describer(std::shared_ptr<const nets::Backbone> backbone, const Region& region)
    : backbone_(std::move(backbone)),
      appearance_(region, backbone_->suitable_size(kInputSize)),
      motion_(region, kMotionSize) {}

Features Describer::describe(const FramePair& pair) const {
  const cv::Mat rgb = appearance_.rgb(*pair.frame.picture);
  nets::Features seen = backbone_->run(nets::Pixels{rgb.data, image::size_of(rgb), rgb.step});
  const bool may_be_transformer = backbone_->name() == "dinov2" || !backbone_->is_built_in();
  Features features;
  pool(seen.maps.back(), may_be_transformer, features);
  if (may_be_transformer && features.has(View::spread)) features[View::token] = std::move(seen.pooled);
  features[View::detail] = detail_of(rgb);
  if (pair.earlier) {
    features[View::motion] = describe_motion(motion_.grey(*pair.earlier->picture), motion_.grey(*pair.frame.picture),
                                             pair.frame.time - pair.earlier->time);
  }
  return features;
}

Features Describer::describe_example(const FramePair& pair) const {
  Features features = describe(pair);
  features[View::thumbnail] = thumbnail_of(motion_.grey(*pair.frame.picture));
  return features;
}

std::vector<std::vector<float>> Describer::describe_covers() const {
  const auto grey = cv::Scalar::all;
  cv::RNG random(1);
  std::vector<std::vector<float>> covers;
  for (const Cover& cover : {Cover{grey(0), 0, 0}, Cover{grey(128), 0, 0}, Cover{grey(250), 0, 0},
                             Cover{grey(12), 0, 3}, Cover{grey(25), 3, 12}, Cover{grey(120), 0, 50},
                             Cover{grey(90), 30, 1}, Cover{{170, 70, 50}, 20, 2}, Cover{grey(15), 0, 2, true}}) {
    covers.push_back(describe({{.picture = image::picture_of(draw(cover, random))}})[View::mean]);
  }
  return covers;
}

}  // namespace stillwatch::scene
