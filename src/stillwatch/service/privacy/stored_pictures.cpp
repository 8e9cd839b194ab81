#include "stillwatch/service/privacy/stored_pictures.h"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "stillwatch/discover/view.h"
#include "stillwatch/image/blanking.h"
#include "stillwatch/media/writer.h"

namespace stillwatch::service {
namespace {

const Region kEverything{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};

/// Whether there is nothing under `hidden` but what JPEG makes of black, which rings next to a bright edge.
bool is_black(const cv::Mat& rgb, const cv::Mat& hidden) {
  cv::Mat grey;
  cv::Mat inside;
  cv::cvtColor(rgb, grey, cv::COLOR_RGB2GRAY);
  cv::erode(hidden, inside, cv::Mat(), {-1, -1}, 2);
  if (cv::countNonZero(inside) == 0) return cv::countNonZero(hidden) == 0;
  return cv::mean(grey, inside)[0] < 3 && cv::norm(grey, cv::NORM_INF, inside) < 40;
}

std::string with_black(const std::string& jpeg, const std::vector<Region>& regions) {
  cv::Mat rgb = cv::imdecode(std::vector<uint8_t>(std::from_range, jpeg), cv::IMREAD_COLOR_RGB);
  if (rgb.empty()) return media::encode_image(cv::Mat::zeros(16, 16, CV_8UC3), ".jpg");
  const auto is_done = [&](const Region& region) {
    cv::Mat shown(rgb.size(), CV_8U, cv::Scalar(255));
    image::blank(shown, {region});
    return is_black(rgb, ~shown);
  };
  if (std::ranges::all_of(regions, is_done)) return jpeg;
  image::blank(rgb, regions);
  return media::encode_image(rgb, ".jpg", 85);
}

}  // namespace

std::string StoredPrivacy::snapshot(const std::string& camera, const std::string& jpeg) const {
  if (unknown) return with_black(jpeg, {kEverything});
  return masks.contains(camera) ? with_black(jpeg, masks.at(camera)) : jpeg;
}

std::string StoredPrivacy::thumbnail(const discover::Member& track, const discover::Footage& footage,
                                     const std::string& jpeg) const {
  if (unknown) return with_black(jpeg, {kEverything});
  if (!masks.contains(footage.input)) return jpeg;
  const Size frame = footage.frame.width > 0 ? footage.frame : size_of(footage.input).value_or(Size());
  if (frame.width <= 0 || frame.height <= 0) return with_black(jpeg, {kEverything});
  return with_black(jpeg, discover::regions_in_cutout(masks.at(footage.input), track.box, frame));
}

}  // namespace stillwatch::service
