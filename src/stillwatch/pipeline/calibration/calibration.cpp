#include "stillwatch/pipeline/calibration/calibration.h"

#include <array>
#include <format>

#include "stillwatch/core/assignment.h"
#include "stillwatch/core/error.h"
#include "stillwatch/detect/network_detector.h"
#include "stillwatch/nets/calibrator.h"

namespace stillwatch::pipeline {
namespace {

using Pictures = std::vector<cv::Mat>;
using BoxesByPicture = std::vector<std::vector<Object>>;

/// The parts of DETR that cost at most a quarter more time in float.
constexpr std::array kCheapParts{"conv1", "layer1", "layer4", "input_projection", "encoder", "decoder"};
/// A part stays in float only where agreement is under this, and the part wins back this share of what is lost.
constexpr double kGoodF1 = 90;
constexpr double kWorthwhileShare = 1.0 / 3;
constexpr size_t kMostTrialPictures = 8;

const nets::BuiltIn& network_named(const std::string& name) {
  const nets::BuiltIn* network = nets::find_built_in(name);
  if (network == nullptr && std::filesystem::is_regular_file(name) && !format_of(name)) {
    network = nets::find_built_in(nets::Session({name}, {}).metadata(nets::kNetworkKey).value_or(""));
    if (network == nullptr) {
      throw Error("cannot calibrate {}: only built-in detectors can be; docs/devices.md shows how to export it in INT8",
                  name);
    }
  }
  if (network == nullptr) network = nets::recipe_named(name).network;
  require(network->role == nets::Role::detector, "{} is not a detector", name);
  return *network;
}

nets::Calibration measure(const nets::BuiltIn& network, const Pictures& pictures, const nets::RuntimeOptions& runtime) {
  nets::Calibrator calibrator(network, runtime);
  for (size_t i = 0; i < pictures.size(); ++i) {
    runtime.progress(std::format("measuring {}", network.name), i, pictures.size());
    calibrator.observe({pictures[i].data, image::size_of(pictures[i]), pictures[i].step});
  }
  return calibrator.result();
}

/// One view of each frame, of the two kinds in turn.
Pictures alternate(const std::vector<Views>& frames) {
  Pictures pictures;
  for (const Views& views : frames) pictures.push_back(pictures.size() % 2 == 0 ? views.whole : views.zoomed);
  return pictures;
}

/// Scores INT8 detectors against FP32 on some pictures.
class Int8Scorer {
 public:
  Int8Scorer(const nets::BuiltIn& network, Pictures pictures, nets::RuntimeOptions runtime)
      : pictures_(std::move(pictures)),
        runtime_(std::move(runtime)),
        reference_(detect_all({&network}, nets::Precision::fp32)) {}

  Agreement score(const nets::Recipe& recipe) const {
    const BoxesByPicture found = detect_all(recipe, nets::Precision::int8);
    Agreement agreement;
    for (size_t i = 0; i < found.size(); ++i) {
      const auto overlap = [&](int row, int column) {
        const double shared = iou(found[i][row].box, reference_[i][column].box);
        return shared >= 0.5 && found[i][row].label == reference_[i][column].label ? shared : 0;
      };
      const auto boxes = static_cast<int>(found[i].size());
      const auto reference_boxes = static_cast<int>(reference_[i].size());
      agreement.boxes += boxes;
      agreement.reference_boxes += reference_boxes;
      for (const Match& match : best_assignment(boxes, reference_boxes, overlap)) {
        ++agreement.matches;
        agreement.summed_iou += overlap(match.row, match.column);
      }
    }
    return agreement;
  }

  Agreement score(const nets::Calibration& calibration) const {
    return score({.network = calibration.network, .calibration = calibration, .cached = false});
  }

 private:
  BoxesByPicture detect_all(const nets::Recipe& recipe, nets::Precision precision) const {
    nets::RuntimeOptions runtime = runtime_;
    runtime.precision = precision;
    const auto detector = detect::built_in_detector(recipe, runtime);
    BoxesByPicture all;
    for (const cv::Mat& picture : pictures_) {
      runtime.progress(std::format("checking in {}", name_of(precision)), all.size(), pictures_.size());
      all.push_back(detector->detect(picture, detector->usual_threshold()));
    }
    return all;
  }

  Pictures pictures_;
  nets::RuntimeOptions runtime_;
  BoxesByPicture reference_;
};

/// 1 minus an F1 weighted by IoU, so that missing, extra and misplaced boxes all count.
double loss_of(const Agreement& agreement) {
  return 1 - 2 * agreement.summed_iou / std::max(agreement.boxes + agreement.reference_boxes, 1);
}

nets::Calibration with_sensitive_part_in_float(const nets::Calibration& calibration, const Int8Scorer& scorer) {
  const Agreement plain = scorer.score(calibration);
  nets::Calibration best = calibration;
  if (plain.f1().value_or(100) >= kGoodF1) return best;
  double least_loss = (1 - kWorthwhileShare) * loss_of(plain);
  for (const char* part : kCheapParts) {
    nets::Calibration trial = calibration;
    trial.float_parts.emplace_back(part);
    if (const double loss = loss_of(scorer.score(trial)); loss < least_loss) {
      least_loss = loss;
      best = std::move(trial);
    }
  }
  return best;
}

}  // namespace

std::optional<double> Agreement::f1() const {
  if (boxes + reference_boxes == 0) return {};
  return 200.0 * matches / (boxes + reference_boxes);
}

std::optional<double> Agreement::mean_iou() const {
  if (matches == 0) return {};
  return summed_iou / matches;
}

bool Agreement::better_than(const Agreement& other) const {
  return std::pair(f1().value_or(100), mean_iou()) > std::pair(other.f1().value_or(100), other.mean_iou());
}

CalibrationReport calibrate(const CalibrateOptions& options) {
  const nets::RuntimeOptions& runtime = options.runtime;
  require(runtime.precision == nets::Precision::automatic || runtime.precision == nets::Precision::int8,
          "only int8 is calibrated, not {}", name_of(runtime.precision));
  const nets::BuiltIn& network = network_named(options.detector);
  nets::require_available({runtime.device, nets::Precision::int8});
  const std::vector<Views> frames = sample_views(options.sampling, network.usual_size, runtime.progress);
  if (frames.size() < 2) {
    throw Error("cannot calibrate on {} frame(s): it takes one to measure and another to check", frames.size());
  }
  std::vector<Views> seen;
  Pictures held_out;
  for (size_t i = 0; i < frames.size(); ++i) {
    if (i % 4 == 1) {
      held_out.insert(held_out.end(), {frames[i].whole, frames[i].zoomed});
    } else {
      seen.push_back(frames[i]);
    }
  }
  const Pictures pictures = alternate(seen);
  CalibrationReport report{measure(network, pictures, runtime), static_cast<int>(seen.size()),
                           static_cast<int>(frames.size() - seen.size())};
  Pictures trial;
  const size_t step = (pictures.size() / kMostTrialPictures) | 1;  // An odd step takes both kinds of view.
  for (size_t i = 0; i < pictures.size() && trial.size() < kMostTrialPictures; i += step) trial.push_back(pictures[i]);
  report.calibration = with_sensitive_part_in_float(report.calibration, Int8Scorer(network, trial, runtime));

  const Int8Scorer scorer(network, held_out, runtime);
  report.calibrated = scorer.score(report.calibration);
  report.built_in = scorer.score(nets::Recipe{&network});
  return report;
}

std::string make_built_in_ranges(const FrameSampling& sampling, const nets::RuntimeOptions& runtime) {
  std::string source =
      "// Network, feature map, lowest and highest value. Written by `stillwatch models ranges`: see "
      "docs/devices.md.\n";
  for (const nets::BuiltIn& network : nets::built_in_networks()) {
    const Pictures pictures = alternate(sample_views(sampling, network.usual_size, runtime.progress));
    if (pictures.empty()) throw Error("the inputs hold no frames");
    source += nets::built_in_ranges_source(measure(network, pictures, runtime));
  }
  return source;
}

}  // namespace stillwatch::pipeline
