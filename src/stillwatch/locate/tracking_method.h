#pragma once

#include <memory>

#include "stillwatch/locate/method.h"
#include "stillwatch/locate/selection.h"
#include "stillwatch/locate/tracking/score_bar.h"

namespace stillwatch::locate {

class Attention;
class Mosaic;
class School;
class Tracker;

struct TrackingOptions {
  /// The most cores that the detector may use on one camera, averaged over a few seconds.
  double budget = 0.3;
  /// Frames looked at each second, besides the reported ones.
  double looks = 5;

  void check() const;
};

/// The default method: follows objects through time by their pixels, and calls the detector only where there is a
/// question. What travels is an object whether or not the detector has a name for it.
class TrackingMethod final : public Method {
 public:
  /// With a `school`, the detector is the teacher of that school's student, which answers in its place while it may.
  TrackingMethod(const TrackingOptions& options, Selection selection, Resources resources,
                 std::shared_ptr<School> school = nullptr);
  ~TrackingMethod() override;

  std::vector<Object> look(const image::Frame& frame, bool reported) override;
  void set_budget(double cores) override { options_.budget = cores; }
  void set_masks(const std::vector<Region>& masks) override { selection_.masks = masks; }

 private:
  void consult(const image::Frame& frame, bool reported);
  void consult_with_school(const image::Frame& frame, bool reported);
  void take_lesson(const image::Frame& frame, bool checked);
  void ask(const Mosaic& mosaic, const image::Picture& picture);

  TrackingOptions options_;
  Selection selection_;
  Resources resources_;
  ScoreBar bar_;
  std::shared_ptr<School> school_;
  // These start anew when the picture's size changes.
  std::unique_ptr<Tracker> tracker_;
  std::unique_ptr<Attention> attention_;
};

}  // namespace stillwatch::locate
