#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>
#include <string>

#include "stillwatch/core/files.h"

namespace stillwatch::media {

/// Writes H.264 in MP4 as browsers play it. Commit the file after finish().
class VideoWriter {
 public:
  explicit VideoWriter(const AtomicFile& file, int threads = 1);
  ~VideoWriter();

  /// Shows the 8-bit RGB picture from `time`, for `duration` seconds if it is the last. The first picture sets the
  /// size, shrunk if it is over 8K.
  void add(const cv::Mat& rgb, double time, double duration);
  void finish();

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// The bytes of an image file of the kind that `extension` names, such as ".jpg".
std::string encode_image(const cv::Mat& rgb, const std::string& extension, int jpeg_quality = 95);

}  // namespace stillwatch::media
