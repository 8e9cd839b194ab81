#pragma once

#include "stillwatch/config/field.h"
#include "stillwatch/core/geometry.h"
#include "stillwatch/flow/options.h"

// The options of the two methods, for callers that do not need the methods' own headers.
namespace stillwatch::locate {

struct TrackingOptions {
  /// The most cores that the detector may use on one camera, averaged over a few seconds.
  double budget = 0.3;
  /// Frames looked at each second, however many are reported.
  double looks = 5;

  config::Fields fields();
  void check() const { config::check(*this); }
};

/// The paper's thresholds, under its names. It gives no flow settings; those are from its authors' later code.
struct PaperOptions {
  float min_flow = 0.7F;    ///< T_F, in pixels of the flow image.
  float min_area = 100;     ///< T_A, likewise.
  float max_iou = 0.4F;     ///< T_I.
  float same_shape = 0.5F;  ///< T_AR: the smaller aspect ratio over the larger.
  Size flow_size{720, 405};
  Size network_size{640, 384};  ///< For a detector that takes any size.
  int blur = 7;                 ///< The side of the Gaussian before the flow.
  int median = 5;               ///< The side of the median filter on the moving mask.
  flow::Options flow = flow::Options::paper();

  config::Fields fields();
  void check() const { config::check(*this); }
};

}  // namespace stillwatch::locate
