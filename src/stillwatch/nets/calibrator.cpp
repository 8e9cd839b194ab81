#include "stillwatch/nets/calibrator.h"

#include <algorithm>

#include "stillwatch/nets/build.h"

namespace stillwatch::nets {

Calibrator::Calibrator(const BuiltIn& network, const RuntimeOptions& options)
    : session_({network.name, build_onnx({&network}, Form::probed, options)}, {.threads = options.threads}),
      calibration_{.network = &network, .float_parts = built_in_calibration(network).float_parts} {}

void Calibrator::observe(const Pixels& picture) {
  const std::vector<Tensor> outputs = session_.run(planes_of({&picture, 1}, kImageNet));
  ++pictures_;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const std::string& probe = session_.outputs()[i].name;
    const std::string name = probe.substr(probe.find('/') + 1);
    const std::vector<float>& values = outputs[i].values;
    if (probe.starts_with("mean/")) {
      std::vector<float>& means = calibration_.input_means[name];
      means.resize(values.size());
      for (size_t c = 0; c < means.size(); ++c) means[c] += (values[c] - means[c]) / static_cast<float>(pictures_);
      continue;
    }
    // Min-max calibration: the largest activations are the objects, and clipping even one in a thousand costs DETR more
    // than the finer steps gain.
    Range& range = calibration_.ranges[name];
    range = {std::min(range.low, std::ranges::min(values)), std::max(range.high, std::ranges::max(values))};
  }
  // Any colour can turn up, whatever the pictures held.
  if (const auto pixels = calibration_.ranges.find("pixels"); pixels != calibration_.ranges.end()) {
    pixels->second = {-kImageNet.mean[0] / kImageNet.deviation[0], (255 - kImageNet.mean[2]) / kImageNet.deviation[2]};
  }
}

}  // namespace stillwatch::nets
