#pragma once

#include <map>

#include "stillwatch/pipeline/camera/camera_pipeline.h"
#include "stillwatch/service/store/event_store.h"

namespace stillwatch::service {

/// Chooses one camera's snapshots. A track has one picture, of its best view so far, which goes to the store with its
/// next event. An alarm has a picture of its own moment, and its track takes no better one after that.
class Snapshots {
 public:
  /// Call it at every look, with the look's events. Returns their Moment::snapshots.
  std::vector<std::shared_ptr<const std::string>> choose(const std::vector<events::Event>& events,
                                                         const pipeline::CameraView& view, const events::Layout& layout,
                                                         StageTimes& times);

 private:
  struct Portrait {
    float quality = 0;
    std::shared_ptr<const std::string> unstored;
  };

  /// The objects whose picture is taken at this look.
  std::vector<Object> take_subjects(const std::vector<events::Event>& events, const Located& located);

  std::map<int, Portrait> portraits_;
  std::vector<Region> privacy_;
  double taken_at_ = 0;
};

}  // namespace stillwatch::service
