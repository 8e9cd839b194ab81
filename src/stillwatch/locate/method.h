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
  /// Classes that are to be followed although they usually are not, such as bags.
  virtual void watch_for(const std::vector<std::string>& /*classes*/) {}

  // For a method that follows objects.
  /// Before the first look: ids count on from `last_id`, and these tracks are known to stand in view.
  virtual void resume(int /*last_id*/, const std::vector<Object>& /*standing*/) {}
  /// Whether what stands in view has had its chance to be found.
  virtual bool has_surveyed() const { return true; }
};

}  // namespace stillwatch::locate
