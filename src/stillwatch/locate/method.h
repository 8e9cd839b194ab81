#pragma once

#include <memory>
#include <vector>

#include "stillwatch/core/object.h"
#include "stillwatch/core/region.h"
#include "stillwatch/core/thread_pool.h"
#include "stillwatch/core/timing.h"
#include "stillwatch/detect/detector.h"
#include "stillwatch/image/picture.h"

namespace stillwatch::locate {

/// What the methods of many cameras share. The pool and the times must outlive them.
struct Resources {
  std::shared_ptr<const detect::Detector> detector;  ///< Null to find things by motion alone.
  ThreadPool& pool;
  StageTimes& times;
};

/// Finds the objects in the frames of one camera or file, given in order.
class Method {
 public:
  virtual ~Method() = default;

  /// The objects in the frame, in its displayed pixels.
  virtual std::vector<Object> look(const image::Frame& frame) = 0;

  // For a method that chooses where to spend the detector.
  virtual void set_budget(double /*cores*/) {}
  virtual void set_masks(const std::vector<Region>& /*masks*/) {}
};

}  // namespace stillwatch::locate
