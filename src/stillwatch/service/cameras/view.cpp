#include "stillwatch/service/cameras/view.h"

#include "stillwatch/image/annotation.h"
#include "stillwatch/image/blanking.h"
#include "stillwatch/media/writer.h"

namespace stillwatch::service {

cv::Mat view_of(const image::Picture& picture, const events::Layout& layout, int side,
                const std::vector<Object>& objects) {
  const Size full = picture.size();
  const double scale = std::min(static_cast<double>(side) / std::max(full.width, full.height), 1.0);
  const Size size{std::max(cvRound(full.width * scale), 1), std::max(cvRound(full.height * scale), 1)};
  cv::Mat pixels = image::annotated(picture, objects, size);
  image::blank(pixels, layout.privacy);
  if (layout.privacy_unknown) pixels.setTo(0);
  return pixels;
}

std::string jpeg_of(const image::Picture& picture, const events::Layout& layout, int side,
                    const std::vector<Object>& objects) {
  return media::encode_image(view_of(picture, layout, side, objects), ".jpg", 80);
}

}  // namespace stillwatch::service
