#include "stillwatch/discover/describer.h"

#include "stillwatch/discover/view.h"

namespace stillwatch::discover {

Describer::Describer(const nets::RuntimeOptions& runtime) : backbone_({.runtime = runtime}) {}

Descriptor Describer::describe(const cv::Mat& cutout, const Box& box) const {
  const cv::Mat part = image::resized(cutout(image::rect_of(box_in_cutout(box), image::size_of(cutout))), {96, 96});
  return backbone_.run(nets::Pixels{part.data, image::size_of(part), part.step}).pooled;
}

}  // namespace stillwatch::discover
