#pragma once

#include <opencv2/core.hpp>

namespace stillwatch::image {

/// Keeps OpenCV from using Intel's IPP on this thread, while it lasts. On some processors IPP identifies the processor
/// again at every call, which in a virtual machine costs more than most calls, and doubled the cost of following
/// objects. OPENCV_IPP would do for all threads, but it is read before main() starts.
class WithoutIpp {
 public:
  WithoutIpp() { cv::ipp::setUseIPP(false); }
  ~WithoutIpp() { cv::ipp::setUseIPP(was_used_); }
  WithoutIpp(const WithoutIpp&) = delete;
  WithoutIpp& operator=(const WithoutIpp&) = delete;

 private:
  bool was_used_ = cv::ipp::useIPP();
};

}  // namespace stillwatch::image
