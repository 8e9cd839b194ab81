#include "stillwatch/nets/tensor.h"

#include <stdexcept>

namespace stillwatch::nets {

Tensor planes_of(std::span<const Pixels> pictures, const Normalisation& normalisation) {
  const Size size = pictures.front().size;
  Tensor planes{{std::ssize(pictures), 3, size.height, size.width}};
  planes.values.resize(element_count(planes.shape));
  float* out = planes.values.data();
  for (const Pixels& picture : pictures) {
    if (picture.size != size) throw std::invalid_argument("the pictures of a batch must have one size");
    for (int plane = 0; plane < 3; ++plane) {
      std::array<float, 256> levels{};
      for (int i = 0; i < 256; ++i) levels[i] = (i - normalisation.mean[plane]) / normalisation.deviation[plane];
      for (int y = 0; y < size.height; ++y) {
        const uint8_t* row = picture.data + y * picture.stride + (normalisation.bgr ? 2 - plane : plane);
        for (int x = 0; x < size.width; ++x) *out++ = levels[row[3 * x]];
      }
    }
  }
  return planes;
}

}  // namespace stillwatch::nets
