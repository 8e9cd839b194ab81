#include "stillwatch/detect/detector.h"

#include "stillwatch/core/error.h"
#include "stillwatch/core/tensor_file.h"
#include "stillwatch/detect/network_detector.h"
#include "stillwatch/detect/recognition.h"
#include "stillwatch/nets/devices.h"

namespace stillwatch::detect {
namespace {

constexpr Size kUsualFileSize{640, 640};

std::shared_ptr<const Detector> load_built_in(const DetectorOptions& options) {
  require(options.family.empty() && options.labels.empty(),
          "a family and class names go with an ONNX file, not with {}", options.name);
  return built_in_detector(nets::recipe_named(options.name), options.runtime);
}

Labels labels_of(const nets::Session& session, int classes, const DetectorOptions& options) {
  Labels labels;
  if (!options.labels.empty()) labels = read_labels(options.labels);
  for (const char* key : {"names", "id2label"}) {
    if (labels.empty()) labels = parse_labels(session.metadata(key).value_or(""));
  }
  if (labels.empty()) return usual_labels(classes);
  if (classes > 0 && std::ssize(labels) != classes) {
    throw Error("{} has outputs for {} classes, but {} names {}", options.name, classes,
                options.labels.empty() ? "its metadata" : options.labels.string(), labels.size());
  }
  return labels;
}

Outputs outputs_for_blank(const nets::Network& network, Size size) {
  const std::vector<uint8_t> row(3 * static_cast<size_t>(size.width), 114);
  const nets::Pixels blank{row.data(), size, 0};
  return std::move(network.run({&blank, 1}, {}).front());
}

std::shared_ptr<const Detector> load_onnx(const DetectorOptions& options) {
  const Family* family = options.family.empty() ? nullptr : &family_named(options.family);
  nets::Network network({options.name}, kUsualFileSize, options.runtime);
  if (const auto task = network.session().metadata("task"); task && task != "detect") {
    throw Error("cannot use {}: it was exported for the task '{}', not to detect", options.name, *task);
  }
  // Declared shapes may be all symbols, and some families differ only in their values, so it is run once.
  const Size tried = network.fixed_size().value_or(kUsualFileSize);
  const Outputs outputs = outputs_for_blank(network, tried);
  if (family == nullptr) family = &recognise_family(outputs, tried, options.name);
  const int classes = family->count_classes(outputs, tried);
  if (classes < 0) {
    throw Error("cannot use {}: its outputs {} are not those of {}", options.name, shapes_of(outputs), family->name);
  }
  // RT-DETR's exports declare a free size, but hold anchors for the one that they were traced at.
  const std::optional<Size> size = family->name == "rt-detr" ? tried : network.fixed_size();
  Labels labels = labels_of(network.session(), classes, options);
  return std::make_shared<NetworkDetector>(std::move(network), size, *family, std::move(labels));
}

}  // namespace

std::vector<std::vector<Object>> Detector::detect_each(std::span<const cv::Mat> images, float min_score) const {
  std::vector<std::vector<Object>> found;
  found.reserve(images.size());
  for (const cv::Mat& rgb : images) found.push_back(detect(rgb, min_score));
  return found;
}

config::Fields DetectorOptions::fields() {
  using enum config::Scope;
  config::Fields all = {
      {.name = "detector",
       .value = &name,
       .help = "A built-in name, a model file, or none",
       .scope = site,
       .names_input = true},
      {.name = "detector_family",
       .value = config::one_of(family, detector_families()),
       .help = "How to read an ONNX file, where its outputs do not tell",
       .scope = site},
      {.name = "labels",
       .value = &labels,
       .help = "An ONNX file's class names, one a line",
       .scope = site,
       .names_input = true},
  };
  all.append_range(runtime.fields());
  return all;
}

std::shared_ptr<const Detector> load_detector(const DetectorOptions& options) {
  if (options.name == "none") {
    // Nothing would run on the device, but a missing one is still reported.
    nets::require_present(options.runtime.device);
    return nullptr;
  }
  const nets::BuiltIn* built_in = nets::find_built_in(options.name);
  if (built_in != nullptr && built_in->role == nets::Role::detector) return load_built_in(options);
  if (!std::filesystem::exists(options.name)) {
    throw Error("no detector {}: it is neither a file nor one of {}, none", options.name,
                nets::built_in_names(nets::Role::detector));
  }
  const std::optional<std::string> format = format_of(options.name);
  if (!format) return load_onnx(options);
  if (format == nets::kCalibrationFormat.name) return load_built_in(options);
  throw Error("{} is a Stillwatch {}, not a detector", options.name, *format);
}

}  // namespace stillwatch::detect
