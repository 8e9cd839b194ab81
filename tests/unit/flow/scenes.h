#pragma once

#include <cmath>
#include <opencv2/imgproc.hpp>
#if CV_VERSION_MAJOR >= 5  // The Arm build has Debian's OpenCV 4.
#include <opencv2/geometry/2d.hpp>
#endif
#include <opencv2/video/tracking.hpp>
#include <ostream>

#include "stillwatch/flow/farneback.h"
#include "stillwatch/flow/statistics.h"

namespace stillwatch::flow {

struct FramePair {
  cv::Mat previous;
  cv::Mat current;
};

/// Texture that turns a little about its centre and shifts, so that the flow has both signs and leaves the frame.
inline FramePair turning_texture(int width, int height, double shift = 1.3) {
  cv::Mat noise(height + 16, width + 16, CV_32F);
  cv::RNG(width * 1000 + height).fill(noise, cv::RNG::NORMAL, 128, 250);
  cv::GaussianBlur(noise, noise, {0, 0}, 2);
  cv::Mat motion = cv::getRotationMatrix2D({noise.cols / 2.0F, noise.rows / 2.0F}, 1.5, 1);
  motion.at<double>(0, 2) += shift;
  cv::Mat moved;
  cv::warpAffine(noise, moved, motion, noise.size(), cv::INTER_LINEAR, cv::BORDER_REFLECT);
  FramePair pair;
  noise(cv::Rect(8, 8, width, height)).convertTo(pair.previous, CV_8U);
  moved(cv::Rect(8, 8, width, height)).convertTo(pair.current, CV_8U);
  return pair;
}

inline Field opencv_flow(const FramePair& pair, const Options& options) {
  cv::Mat flow;
  cv::calcOpticalFlowFarneback(pair.previous, pair.current, flow, options.pyr_scale, options.levels, options.winsize,
                               options.iterations, options.poly_n, options.poly_sigma, 0);
  cv::Mat planes[2];
  cv::split(flow, planes);
  return {flow.cols, flow.rows, planes[0].reshape(1, 1), planes[1].reshape(1, 1)};
}

inline double mean_endpoint_error(const Field& a, const Field& b) { return agreement_of(a, b).endpoint_error; }

struct Case {
  int width;
  int height;
  Options options;

  friend std::ostream& operator<<(std::ostream& out, const Case& c) {
    const Options& o = c.options;
    return out << c.width << "x" << c.height << " with " << o.pyr_scale << " " << o.levels << " " << o.winsize << " "
               << o.iterations << " " << o.poly_n << " " << o.poly_sigma;
  }
};

/// Sizes around every vector width and below every radius, and settings far from the usual ones.
inline std::vector<Case> awkward_cases() {
  std::vector<Case> cases;
  for (const cv::Size size : {cv::Size{1, 1},
                              {2, 2},
                              {1, 40},
                              {40, 1},
                              {3, 7},
                              {7, 12},
                              {12, 9},
                              {15, 17},
                              {16, 16},
                              {17, 33},
                              {31, 10},
                              {33, 35},
                              {64, 64},
                              {65, 67},
                              {97, 45},
                              {131, 129}}) {
    cases.push_back({size.width, size.height, {}});
    cases.push_back({size.width, size.height, Options::paper()});
  }
  for (const Options& options : {Options{0.5, 0, 15, 1, 5, 1.2},
                                 {0.8, 5, 8, 2, 7, 1.5},
                                 {0.3, 2, 41, 2, 2, 0},
                                 {0.6, 2, 5, 1, 1, 0.6},
                                 {0.95, 3, 150, 1, 11, 2.5},
                                 {0.5, 1, 2, 1, 4, 1.1}}) {
    cases.push_back({121, 110, options});
    cases.push_back({13, 21, options});
  }
  cases.push_back({262, 257, {0.5, 3, 15, 1, 5, 1.2}});
  return cases;
}

}  // namespace stillwatch::flow
