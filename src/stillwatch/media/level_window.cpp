#include "stillwatch/media/level_window.h"

#include <algorithm>
#include <bit>
#include <opencv2/imgproc.hpp>
#include <utility>

namespace stillwatch::media {
namespace {

constexpr double kAllLevels = 65536;
/// The window is so many times as wide as the scene's levels, which leaves room for what is warmer or colder.
constexpr double kHeadroom = 3;
/// At the usual hundredth of a kelvin for a level, this is 10 K. A narrower window would show mostly noise.
constexpr double kLeastWidth = 1024;

void swap_bytes(cv::Mat_<uint16_t>& levels) {
  for (uint16_t& level : levels) level = std::byteswap(level);
}

}  // namespace

void LevelWindow::apply(AVFrame& frame) {
  if ((frame.format != AV_PIX_FMT_GRAY16LE && frame.format != AV_PIX_FMT_GRAY16BE) || frame.linesize[0] < 0) return;
  check(av_frame_make_writable(&frame), "cannot convert a frame");
  cv::Mat_<uint16_t> levels(cv::Mat(frame.height, frame.width, CV_16U, frame.data[0], frame.linesize[0]));
  if (std::exchange(frame.format, AV_PIX_FMT_GRAY16) != AV_PIX_FMT_GRAY16) swap_bytes(levels);

  cv::Mat_<uint16_t> sample;
  cv::resize(levels, sample, {40, 25}, 0, 0, cv::INTER_NEAREST);
  std::vector<uint16_t> sorted(sample.begin(), sample.end());
  std::ranges::sort(sorted);
  const double low = sorted[sorted.size() / 100];
  const double high = sorted[sorted.size() - 1 - sorted.size() / 100];
  const double middle = sorted[sorted.size() / 2];
  if (!window_ || std::abs(middle - window_->centre) > 0.5 * window_->width) {
    const double width = std::max(kHeadroom * (high - low), kLeastWidth);
    window_ = width < kAllLevels / 2 ? Levels{(low + high) / 2, width} : Levels{kAllLevels / 2, kAllLevels};
  }
  const double gain = kAllLevels / window_->width;
  levels.convertTo(levels, CV_16U, gain, kAllLevels / 2 - gain * window_->centre);
}

}  // namespace stillwatch::media
