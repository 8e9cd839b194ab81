#include "stillwatch/nets/calibration.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <iterator>
#include <sstream>

#include "stillwatch/core/error.h"
#include "stillwatch/core/text.h"
#include "stillwatch/nets/store/checksum.h"

namespace stillwatch::nets {
namespace {

struct BuiltInRange {
  const char* network;
  const char* label;
  double low;
  double high;
};

constexpr BuiltInRange kBuiltInRanges[] = {
#include "stillwatch/nets/int8/built_in_ranges.inc"
};

constexpr std::string_view kRangePrefix = "range/";
constexpr std::string_view kMeanPrefix = "mean/";

std::vector<std::string> words_of(std::string_view text) {
  std::istringstream stream{std::string(text)};
  return {std::istream_iterator<std::string>(stream), {}};
}

}  // namespace

bool Calibration::leaves_in_float(const std::string& layer) const {
  return std::ranges::any_of(float_parts, [&](const std::string& part) { return layer.starts_with(part); });
}

std::string Calibration::checksum() const {
  std::string all = std::format("{} {}", float_parts, input_means);
  for (const auto& [label, range] : ranges) all += std::format(" {} {} {}", label, range.low, range.high);
  return checksum_of(all);
}

Calibration built_in_calibration(const BuiltIn& network) {
  Calibration calibration{&network};
  for (const BuiltInRange& range : kBuiltInRanges) {
    if (range.network != network.name) continue;
    calibration.ranges[range.label] = {static_cast<float>(range.low), static_cast<float>(range.high)};
  }
  calibration.float_parts = words_of(network.float_parts);
  return calibration;
}

std::string built_in_ranges_source(const Calibration& calibration) {
  std::string source;
  for (const auto& [label, range] : calibration.ranges) {
    source +=
        std::format("{{\"{}\", \"{}\", {:.4g}, {:.4g}}},\n", calibration.network->name, label, range.low, range.high);
  }
  return source;
}

Calibration read_calibration(const std::filesystem::path& path) {
  const TensorFile file(path, kCalibrationFormat);
  Calibration calibration{find_built_in(file.text("network"))};
  if (calibration.network == nullptr || calibration.network->checksum != file.text("weights")) {
    throw Error("{} was made for weights that this program does not use: calibrate again", path.string());
  }
  for (const std::string& name : file.names()) {
    const bool is_range = name.starts_with(kRangePrefix);
    std::vector<float> values = is_range ? file.values(name, {2}) : file.values(name);
    if (!std::ranges::all_of(values, [](float value) { return std::abs(value) < 1e9F; })) {
      throw Error("cannot read {}: '{}' is damaged", path.string(), name);
    }
    if (is_range) calibration.ranges[name.substr(kRangePrefix.size())] = {values[0], values[1]};
    if (name.starts_with(kMeanPrefix)) calibration.input_means[name.substr(kMeanPrefix.size())] = std::move(values);
  }
  calibration.float_parts = words_of(file.text("float_parts"));
  return calibration;
}

void write_calibration(const Calibration& calibration, const std::filesystem::path& path) {
  TensorFileWriter file(kCalibrationFormat);
  file.set_text("network", std::string(calibration.network->name));
  file.set_text("weights", std::string(calibration.network->checksum));
  file.set_text("float_parts", join(calibration.float_parts, " "));
  for (const auto& [label, range] : calibration.ranges) {
    file.add(std::string(kRangePrefix) + label, std::vector{range.low, range.high});
  }
  for (const auto& [layer, means] : calibration.input_means) file.add(std::string(kMeanPrefix) + layer, means);
  file.write(path);
}

}  // namespace stillwatch::nets
