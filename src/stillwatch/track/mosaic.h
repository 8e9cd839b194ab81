#pragma once

#include <vector>

#include "stillwatch/core/object.h"
#include "stillwatch/image/picture.h"

namespace stillwatch::track {

/// A part of the picture that the detector should see, and the scale at which to show it.
struct Window {
  Box area;
  float scale = 1;
};

/// Windows packed into one image, for one call of the detector.
class Mosaic {
 public:
  /// Joins windows where one is cheaper than two, and shrinks them all alike if they need more than about `max_pixels`.
  Mosaic(std::vector<Window> windows, Size picture, int max_pixels);

  /// The whole picture, stretched to `size`.
  Mosaic(Size picture, Size size)
      : picture_(picture),
        size_(size),
        tiles_{{{0, 0, picture.width, picture.height}, {0, 0, size.width, size.height}}} {}

  Size size() const { return size_; }
  cv::Mat render(const image::Picture& picture) const;

  /// Moves objects from the mosaic's pixels to the picture's, and drops those that a window's edge cuts.
  std::vector<Object> to_picture(std::vector<Object> objects) const;
  /// The largest scale at which the whole of a box is shown; 0 if it is not.
  float scale_at(const Box& box) const;

 private:
  struct Tile {
    cv::Rect source;
    cv::Rect place;
  };
  /// Whether a box keeps clear of those edges of the tile that are not the picture's.
  bool shows_whole(const Tile& tile, const Box& box) const;
  void pack(const std::vector<Window>& windows);

  Size picture_;
  Size size_;
  std::vector<Tile> tiles_;
};

}  // namespace stillwatch::track
