#pragma once

#include "stillwatch/nets/calibration.h"
#include "stillwatch/nets/engine/session.h"

namespace stillwatch::nets {

/// INT8 calibration: runs a network in FP32 on the CPU, and records the ranges and means of its activations.
class Calibrator {
 public:
  Calibrator(const BuiltIn& network, const RuntimeOptions& options);

  /// Pictures may differ in size.
  void observe(const Pixels& picture);
  /// After at least one picture. It leaves in float what the built-in calibration does.
  const Calibration& result() const { return calibration_; }

 private:
  Session session_;
  Calibration calibration_;
  int pictures_ = 0;
};

}  // namespace stillwatch::nets
