#include "stillwatch/track/motion/motion_sensor.h"

#include <algorithm>
#include <numeric>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

namespace stillwatch::track {
namespace {

constexpr double kWorkingPixels = 640 * 360;
/// A still scene is still looked at this often, so that the background follows the daylight.
constexpr double kRefreshSeconds = 3;
constexpr int kLeastChangedPixels = 4;
constexpr float kRestartShare = 0.6F;
/// With less than this share changed, the mount cannot have moved.
constexpr float kShakeShare = 0.005F;

/// Every few pixels of an image.
std::vector<float> sample(const cv::Mat& pixels) {
  const int step = std::max(1, static_cast<int>(std::sqrt(static_cast<double>(pixels.total()) / 1500)));
  std::vector<float> values;
  for (int y = step / 2; y < pixels.rows; y += step) {
    for (int x = step / 2; x < pixels.cols; x += step) values.push_back(pixels.at<uint8_t>(y, x));
  }
  return values;
}

cv::Mat without_specks(const cv::Mat& mask) {
  cv::Mat cleaned;
  cv::medianBlur(mask, cleaned, 3);
  return cleaned;
}

cv::Mat shifted(const cv::Mat& pixels, cv::Point by, const cv::Mat& fresh) {
  cv::Mat result = fresh.clone();
  const cv::Rect kept = cv::Rect(by, pixels.size()) & cv::Rect({}, pixels.size());
  pixels(kept - by).copyTo(result(kept));
  return result;
}

}  // namespace

float share_set(const cv::Mat& mask, const Box& box) {
  const cv::Rect area = image::rect_of(box, image::size_of(mask));
  return area.empty() ? 0 : static_cast<float>(cv::countNonZero(mask(area))) / area.area();
}

MotionSensor::MotionSensor(Size picture) {
  const double scale = std::min(1.0, std::sqrt(kWorkingPixels / picture.area()));
  size_ = {std::max(2 * cvRound(picture.width * scale / 2), 16), std::max(2 * cvRound(picture.height * scale / 2), 16)};
}

float MotionSensor::threshold_for(const cv::Mat& grey, const cv::Mat& step) {
  // The calmer half of the picture shows the sensor's noise, whatever moves in the rest.
  std::vector<float> steps = sample(step);
  const auto middle = steps.begin() + std::ssize(steps) / 2;
  std::ranges::nth_element(steps, middle);
  const float noise = 2.2F * std::accumulate(steps.begin(), middle + 1, 0.0F) / (middle + 1 - steps.begin());
  noise_ = noise_ ? std::lerp(*noise_, std::min(noise, *noise_ + 1), 0.2F) : std::min(noise, 4.0F);
  // In a dim picture everything has less contrast.
  const auto brightness = static_cast<float>(cv::mean(sample(grey))[0]);
  return std::max(std::clamp(0.1F * brightness, 4.0F, 11.0F), 4 * *noise_);
}

std::optional<Motion> MotionSensor::look(const image::Frame& frame, const cv::Mat& grey, bool needed) {
  Motion motion{.time = frame.time, .seconds = frame.time - previous_time_};
  previous_time_ = frame.time;
  cv::GaussianBlur(grey, motion.planes[0], {3, 3}, 0);
  if (previous_.empty()) previous_ = motion.grey();
  cv::Mat step;
  cv::absdiff(motion.grey(), previous_, step);
  const float threshold = background_ ? threshold_for(motion.grey(), step) : 255;
  motion.changed = without_specks(step > threshold);
  const bool is_due = !background_ || frame.time >= learned_at_ + kRefreshSeconds;
  if (!needed && !is_due && cv::countNonZero(motion.changed) < kLeastChangedPixels) return std::nullopt;

  std::ranges::move(frame.picture->chroma({size_.width / 2, size_.height / 2}), motion.planes.begin() + 1);
  if (!background_) {
    background_.emplace(motion.planes);
    learned_at_ = frame.time;
  }
  const float gain = background_->match_exposure(motion.grey());
  motion.exposure = exposure_ *= gain;
  if (share_set(motion.changed, Box::covering(size_)) > kShakeShare) motion.shake = find_shake(motion.grey());
  if (motion.shake != cv::Point()) background_->shift(motion.shake, motion.planes);
  if (motion.shake != cv::Point() || gain != 1) {
    cv::absdiff(motion.grey(), shifted(previous_ * gain, motion.shake, motion.grey()), step);
    motion.changed = without_specks(step > threshold);
  }
  previous_ = motion.grey();
  compare(motion, threshold);
  if (motion.restarted || gain < 0.6F) noise_.reset();  // A camera turns up its gain in the dark.
  return motion;
}

void MotionSensor::compare(Motion& motion, float threshold) {
  const Background::Difference difference = background_->compare(motion.planes, threshold);
  motion.foreground = without_specks(difference.any);
  motion.solid = without_specks(difference.solid);
  motion.restarted = share_set(motion.foreground, Box::covering(size_)) > kRestartShare;
  if (!motion.restarted) return;
  background_.emplace(motion.planes);
  background_->compare(motion.planes, threshold);
  motion.foreground = motion.solid = motion.changed = cv::Mat::zeros(motion.grey().size(), CV_8U);
}

cv::Point MotionSensor::find_shake(const cv::Mat& grey) const {
  // Pattern search for the shift with the least difference from the background. Only the scenery is in both images, so
  // moving objects do not bias it.
  constexpr int kRowStep = 4;
  const int reach = std::min(size_.width, size_.height) / 16;
  const auto cost_of = [&](cv::Point by) {
    const auto every_few_rows = [&](const cv::Mat& pixels, cv::Point from) {
      return cv::Mat((size_.height - 2 * reach) / kRowStep, size_.width - 2 * reach, CV_8U,
                     pixels.data + (reach + from.y) * pixels.step + reach + from.x, kRowStep * pixels.step);
    };
    return cv::norm(every_few_rows(grey, {}), every_few_rows(background_->grey(), -by), cv::NORM_L1);
  };
  const double unmoved = cost_of({});
  cv::Point best;
  double least = unmoved;
  for (int stride = 4; stride >= 1;) {
    const cv::Point from = best;
    for (const cv::Point way : {cv::Point(1, 0), {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}}) {
      const cv::Point by = from + stride * way;
      if (std::max(std::abs(by.x), std::abs(by.y)) > reach) continue;
      if (const double cost = cost_of(by); cost < least) std::tie(least, best) = std::pair(cost, by);
    }
    if (best == from) stride /= 2;
  }
  return least < 0.93 * unmoved ? best : cv::Point();
}

void MotionSensor::learn(const Motion& motion, const std::vector<cv::Rect>& occupied) {
  background_->learn(motion.planes, motion.changed, occupied, motion.time - std::exchange(learned_at_, motion.time));
}

}  // namespace stillwatch::track
