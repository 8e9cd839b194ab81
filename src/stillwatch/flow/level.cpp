#include "stillwatch/flow/level.h"

namespace stillwatch::flow {

void SourceTable::plan(const Strips& strips, int source_width) {
  int32_t* first = first_.reserve(strips.size());
  float* fraction = fraction_.reserve(strips.size());
  strips.for_each([&](int index, int x) {
    const Between source = resize_source(x, strips.width, source_width);
    first[index] = source.first;
    fraction[index] = source.fraction;
  });
}

void Level::plan(const LevelShape& shape, int frame_width, int coarser_width, int lanes) {
  strips = Strips::of(shape.width, lanes);
  height = shape.height;

  blur_radius = static_cast<int>(shape.blur.size()) / 2;
  taps = shape.blur;
  taps.resize((taps.size() + 4) / 4 * 4);
  tap_changes.resize(taps.size());
  for (size_t k = 0; k < taps.size(); ++k) tap_changes[k] = (k > 0 ? taps[k - 1] : 0) - taps[k];

  from_frame.plan(strips, frame_width);
  if (coarser_width > 0) from_coarser.plan(strips, coarser_width);
}

}  // namespace stillwatch::flow
