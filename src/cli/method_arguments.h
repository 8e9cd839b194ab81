#pragma once

#include "cli/command.h"
#include "stillwatch/flow/options.h"
#include "stillwatch/detect/detector.h"

// Options of the algorithms, which several commands take.
namespace stillwatch::cli {

inline void declare_farneback(Arguments& arguments, flow::Options& options, const std::string& group) {
  const auto add = [&](const std::string& name, auto& value, const std::string& help) {
    arguments.add(name, value, help).group(group);
  };
  add("--pyr-scale", options.pyr_scale, "The size of each pyramid level of the flow against the one before");
  add("--levels", options.levels, "Pyramid levels besides the full frame");
  add("--winsize", options.winsize, "The side of the window that is taken to move as one");
  add("--iterations", options.iterations, "At each level");
  add("--poly-n", options.poly_n, "The radius within which each pixel's polynomial is fitted");
  add("--poly-sigma", options.poly_sigma, "Of the Gaussian that weights that fit");
}

/// What a detector in an ONNX file may not say of itself.
inline void declare_onnx_detector(Arguments& arguments, detect::DetectorOptions& options) {
  arguments.add("--detector-family", options.family, "How to read an ONNX file, where its outputs do not tell")
      .one_of(detect::detector_families());
  arguments.add("--labels", options.labels, "An ONNX file's class names, one a line");
}

}  // namespace stillwatch::cli
