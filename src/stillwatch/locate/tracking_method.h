#pragma once

#include <memory>

#include "stillwatch/locate/method.h"
#include "stillwatch/locate/options.h"
#include "stillwatch/locate/selection.h"

namespace stillwatch::distill {
class Distiller;
}  // namespace stillwatch::distill

namespace stillwatch::track {
class DetectorScheduler;
class Mosaic;
class Tracker;
}  // namespace stillwatch::track

namespace stillwatch::locate {

/// The default method: tracks objects by background subtraction and template matching, and calls the detector only on
/// uncertain tracks. Whatever travels is an object, whether or not the detector labels it.
class TrackingMethod final : public Method {
 public:
  /// With a `distiller`, the detector teaches a student, which answers in its place while the two agree.
  TrackingMethod(const TrackingOptions& options, Selection selection, Resources resources,
                 std::shared_ptr<distill::Distiller> distiller = nullptr);
  ~TrackingMethod() override;

  std::vector<Object> look(const image::Frame& frame) override;
  void set_budget(double cores) override { options_.budget = cores; }
  void set_masks(const std::vector<Region>& masks) override;
  void watch_for(const std::vector<std::string>& classes) override { watched_for_ = classes; }
  void resume(int last_id, const std::vector<Object>& standing) override;
  bool has_surveyed() const override;

 private:
  void consult(const image::Frame& frame);
  void consult_with_student(const image::Frame& frame);
  void take_sample(const image::Frame& frame, bool checked);
  void ask(const track::Mosaic& mosaic, const image::Picture& picture);

  TrackingOptions options_;
  Selection selection_;
  Resources resources_;
  std::shared_ptr<distill::Distiller> distiller_;
  std::vector<std::string> watched_for_;
  int last_id_before_ = 0;
  std::vector<Object> standing_;
  // These start anew when the picture's size changes.
  std::unique_ptr<track::Tracker> tracker_;
  std::unique_ptr<track::DetectorScheduler> scheduler_;
};

}  // namespace stillwatch::locate
