#include "stillwatch/image/blanking.h"

#include <opencv2/imgproc.hpp>

namespace stillwatch::image {

void blank(cv::Mat& pixels, const std::vector<Region>& regions) {
  // One at a time, since polygons that are filled together leave their overlap out.
  for (const Region& region : regions) {
    std::vector<cv::Point> corners;
    corners.reserve(region.corners.size());
    for (const Point& corner : region.corners)
      corners.emplace_back(cvRound(corner.x * pixels.cols), cvRound(corner.y * pixels.rows));
    cv::fillPoly(pixels, corners, cv::Scalar());
    cv::polylines(pixels, corners, true, cv::Scalar(), 3);
  }
}

}  // namespace stillwatch::image
