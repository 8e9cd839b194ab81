#include "stillwatch/locate/options.h"

namespace stillwatch::locate {

config::Fields TrackingOptions::fields() {
  using config::Range;
  using enum config::Scope;
  return {
      {.name = "budget",
       .value = &budget,
       .help = "The most cores that the detector may use on one camera",
       .range = Range::above(0).below(),
       .scope = camera},
      {.name = "looks",
       .value = &looks,
       .help = "Frames looked at each second, however many are reported",
       .range = Range::from(0.001, 1000),
       .scope = camera},
  };
}

config::Fields PaperOptions::fields() {
  using config::Range;
  const Range side = Range::from(32, 4096);
  const auto odd = [](const int& value) { return [&value] { return value % 2 == 1 ? "" : "odd"; }; };
  config::Fields all = {
      {"min_flow", &min_flow, "T_F: pixels of flow that count as moving", Range::above(0)},
      {"min_area", &min_area, "T_A: the smallest moving region, in square pixels of the flow image", Range::from(0)},
      {"max_iou", &max_iou, "T_I: the overlap above which two boxes are one", Range::from(0, 1)},
      {"same_shape", &same_shape, "T_AR: how alike in aspect ratio a flow box must be to give way", Range::from(0, 1)},
      {"flow_width", &flow_size.width, "Of the image that flow is computed on", side},
      {"flow_height", &flow_size.height, "Likewise", side},
      {"network_width", &network_size.width, "Of the image that the detector sees, if it takes any size", side},
      {"network_height", &network_size.height, "Likewise", side},
      {"blur", &blur, "The side of the Gaussian before the flow", Range::from(1, 99), odd(blur)},
      {"median", &median, "The side of the median filter on the moving mask", Range::from(1, 99), odd(median)},
  };
  all.append_range(flow.fields());
  return all;
}

}  // namespace stillwatch::locate
