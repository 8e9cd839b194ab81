#pragma once

#include <opencv2/core/mat.hpp>

#include "stillwatch/core/object.h"
#include "stillwatch/core/region.h"
#include "stillwatch/image/picture.h"

namespace stillwatch::discover {

/// A cut-out is a square of this many pixels, centred on an object.
inline constexpr int kCutoutSide = 128;
/// The side of a cut-out, in longer sides of the object's box. The rest shows what the object stands on.
inline constexpr float kCutoutReach = 1.5F;

/// 8-bit RGB. Beyond the picture's border, its last pixels are repeated.
cv::Mat cut_out(const image::Picture& picture, const Box& box);

/// An object's cut-out, and the same place once the object has moved on. The difference is its exact silhouette.
struct Cutout {
  Cutout(const image::Picture& picture, const Box& object_box) : box(object_box), pixels(cut_out(picture, box)) {}

  /// Takes the ground from a later frame, if it has none yet and nothing is in its place there. True if it did.
  bool take_ground(const Located& located, const image::Picture& picture);

  Box box;
  cv::Mat pixels;
  cv::Mat ground;  ///< Empty until it has been seen.
};

/// Where an object with a box of this shape lies in its cut-out.
Box box_in_cutout(const Box& box);

/// Regions of a frame, in fractions of the cut-out of a box in it.
std::vector<Region> regions_in_cutout(std::vector<Region> regions, const Box& box, Size frame);

/// From 0 to 1: how much of one of the objects is visible. Truncation by the border and occlusion lower it.
float clarity_of(const Object& object, const Located& located);

/// A view at least this clear shows the whole object, and nothing else.
inline constexpr float kClear = 0.9F;

}  // namespace stillwatch::discover
