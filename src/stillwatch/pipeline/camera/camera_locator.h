#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stillwatch/core/timing.h"
#include "stillwatch/distill/learning.h"
#include "stillwatch/image/picture.h"
#include "stillwatch/locate/selection.h"

namespace stillwatch::discover {
class Namer;
}  // namespace stillwatch::discover

namespace stillwatch::locate {
class Method;
}  // namespace stillwatch::locate

namespace stillwatch::pipeline {

class DiscoveredNames;

/// A box cut to the picture and rounded to a tenth of a pixel, as in output files, so that results score the same in
/// memory and from a file.
Box as_reported(const Box& box, Size picture);

/// Finds the objects in the frames of one camera or file. It serves one thread at a time.
class CameraLocator {
 public:
  /// `names` and `distiller` may be null.
  CameraLocator(std::string name, locate::Selection selection, std::unique_ptr<locate::Method> method,
                std::shared_ptr<const DiscoveredNames> names, StageTimes& times,
                std::shared_ptr<const distill::Distiller> distiller = nullptr);
  CameraLocator(CameraLocator&&) noexcept;
  CameraLocator& operator=(CameraLocator&&) noexcept;
  ~CameraLocator();

  /// Give it the frames in order, TrackingOptions::looks of them a second.
  Located look(const image::Frame& frame);
  /// Changes the cores that the detector may use on this camera.
  void set_budget(double cores);
  const std::vector<Region>& masks() const { return selection_.masks; }
  /// Changes what is reported, and keeps the tracks.
  void set_masks(std::vector<Region> masks);
  /// These three are as for a locate::Method.
  void watch_for(const std::vector<std::string>& classes);
  void resume(int last_id, const std::vector<Object>& standing);
  bool has_surveyed() const;
  /// Nothing if this camera does not learn.
  std::optional<distill::LearningStatus> learning() const;

 private:
  std::string name_;
  locate::Selection selection_;
  std::unique_ptr<locate::Method> method_;
  std::shared_ptr<const DiscoveredNames> names_;
  std::unique_ptr<discover::Namer> namer_;
  StageTimes* times_;
  std::shared_ptr<const distill::Distiller> distiller_;
};

}  // namespace stillwatch::pipeline
