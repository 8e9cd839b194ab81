#include "cli/locate_arguments.h"

#include <algorithm>
#include <iterator>
#include <sstream>

#include "cli/method_arguments.h"
#include "cli/terminal.h"
#include "stillwatch/core/error.h"

namespace stillwatch::cli {
namespace {

Region parse_mask(std::string text) {
  std::ranges::replace(text, ',', ' ');
  std::istringstream words(text);
  const std::vector<float> numbers(std::istream_iterator<float>(words), {});
  require(words.eof(), "--mask takes numbers with commas between, such as 0,0,0.5,0.1");
  return Region::from_numbers(numbers);
}

}  // namespace

void LocateArguments::declare(Arguments& arguments) {
  using enum pipeline::LocateMethod;
  arguments.choice("--method", options_.method, {{"auto", automatic}, {"paper", paper}},
                   "auto follows objects through time; paper is the published method");
  arguments.add("--rate", options_.rate, "Reports a second");
  arguments.add("--start", options_.read.start, "Seconds into each video to start at");
  arguments.add("--end", options_.read.end, "Seconds into each video to stop before");
  arguments.add("--detector", options_.detector.name, "A built-in name, a model file, or none");
  declare_onnx_detector(arguments, options_.detector);
  arguments.add("--names", options_.names, "A folder of stillwatch discover, whose names label what they fit");
  arguments.runtime(options_.detector.runtime);
  arguments.add("--hwaccel", options_.read.hwaccel, "Decode video on hardware: cuda, vaapi, drm...");

  const std::string what = "What to report";
  locate::Selection& selection = options_.selection;
  arguments.add("--classes", selection.classes, "Only these labels, such as person,car,unnamed")
      .comma_separated()
      .group(what);
  arguments
      .add("--mask", masks_, "Ignore LEFT,TOP,WIDTH,HEIGHT or the polygon X,Y,X,Y,X,Y..., in fractions of the frame")
      .repeatable()
      .group(what);
  arguments.add("--min-size", selection.min_size, "Pixels that a box's longer side must reach").group(what);
  arguments.add("--confidence", selection.confidence, "The detector's threshold [its family's usual one]").group(what);
  const std::string following = "With --method auto";
  arguments.add("--budget", options_.tracking.budget, "The most cores that the detector may use on one camera")
      .group(following);
  arguments.add("--looks", options_.tracking.looks, "Frames looked at each second, besides the reported ones")
      .group(following);
  const std::string learning = "A small detector of the camera's own";
  arguments.flag("--learn", learn_, "Learn one from a file too, as a live camera does by itself").group(learning);
  arguments.flag("--no-learn", no_learn_, "Do not learn one from a live camera").group(learning);
  arguments.add("--learned", options_.learned, "Learn, keep it in this file, and go on from what is there")
      .group(learning);
  arguments.add("--quality", options_.learning.quality, "Q: the agreement under which the large detector takes over")
      .group(learning);
  declare_paper(arguments);
}

void LocateArguments::declare_paper(Arguments& arguments) {
  locate::PaperOptions& paper = options_.paper;
  const std::string group = "With --method paper";
  const auto add = [&](const std::string& name, auto& value, const std::string& help) {
    arguments.add(name, value, help).group(group);
  };
  add("--min-flow", paper.min_flow, "T_F: pixels of flow that count as moving");
  add("--min-area", paper.min_area, "T_A: the smallest moving region, in square pixels of the flow image");
  add("--max-iou", paper.max_iou, "T_I: the overlap above which two boxes are one");
  add("--same-shape", paper.same_shape, "T_AR: how alike in aspect ratio a flow box must be to give way");
  add("--flow-width", paper.flow_size.width, "Of the image that flow is computed on");
  add("--flow-height", paper.flow_size.height, "Likewise");
  add("--network-width", paper.network_size.width, "Of the image that the detector sees, if it takes any size");
  add("--network-height", paper.network_size.height, "Likewise");
  add("--blur", paper.blur, "The side of the Gaussian before the flow");
  add("--median", paper.median, "The side of the median filter on the moving mask");
  declare_farneback(arguments, paper.flow, group);
}

pipeline::LocateOptions LocateArguments::options() const {
  pipeline::LocateOptions options = options_;
  for (const std::string& mask : masks_) options.selection.masks.push_back(parse_mask(mask));
  require(!no_learn_ || (!learn_ && options.learned.empty()), "--no-learn goes with neither --learn nor --learned");
  if (learn_ || no_learn_) options.learn = learn_;
  options.read.cancelled = interrupted;
  return options;
}

}  // namespace stillwatch::cli
