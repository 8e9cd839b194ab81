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

void Level::plan(const std::vector<LevelShape>& pyramid, size_t index, int lanes) {
  const LevelShape& shape = pyramid[index];
  full_size = index == 0;
  strips = Strips::of(shape.width, lanes);
  height = shape.height;

  blur_radius = static_cast<int>(shape.blur.size()) / 2;
  taps = shape.blur;
  taps.resize((taps.size() + 4) / 4 * 4);
  tap_changes.resize(taps.size());
  for (size_t k = 0; k < taps.size(); ++k) tap_changes[k] = (k > 0 ? taps[k - 1] : 0) - taps[k];

  if (!full_size) from_frame.plan(strips, pyramid[0].width);
  if (index + 1 < pyramid.size()) from_coarser.plan(strips, pyramid[index + 1].width);
}

}  // namespace stillwatch::flow
