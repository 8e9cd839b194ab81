#include "stillwatch/image/masked_picture.h"

#include "stillwatch/image/blanking.h"

namespace stillwatch::image {
namespace {

class MaskedPicture final : public Picture {
 public:
  MaskedPicture(std::shared_ptr<const Picture> picture, std::vector<Region> privacy)
      : picture_(std::move(picture)), privacy_(std::move(privacy)) {}

  Size size() const override { return picture_->size(); }

  cv::Mat rgb_part(const cv::Rect& region, Size to) const override {
    const Box part = box_of(region).rescaled(size(), {1, 1});
    std::vector<Region> within = privacy_;
    for (Region& mask : within) {
      for (Point& p : mask.corners) p = {(p.x - part.left) / part.width, (p.y - part.top) / part.height};
    }
    return blanked(picture_->rgb_part(region, to), within);
  }

  cv::Mat grey(Size to) const override { return blanked(picture_->grey(to), privacy_); }

 private:
  static cv::Mat blanked(const cv::Mat& shared, const std::vector<Region>& regions) {
    cv::Mat pixels = shared.clone();
    blank(pixels, regions);
    return pixels;
  }

  std::shared_ptr<const Picture> picture_;
  std::vector<Region> privacy_;
};

}  // namespace

Frame masked(Frame frame, const std::vector<Region>& privacy) {
  if (!privacy.empty()) frame.picture = std::make_shared<MaskedPicture>(std::move(frame.picture), privacy);
  return frame;
}

}  // namespace stillwatch::image
