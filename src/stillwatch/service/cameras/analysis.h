#pragma once

#include "stillwatch/events/health.h"
#include "stillwatch/events/track_events.h"
#include "stillwatch/service/cameras/camera_state.h"
#include "stillwatch/service/store/event_store.h"

namespace stillwatch::service {

/// Turns the frames of one camera into its state and events. It serves one thread, and knows nothing of connections.
class Analysis {
 public:
  /// Throws a UsageError if the plan asks for a class that there is not.
  Analysis(const std::shared_ptr<const CameraPlan>& plan, Networks& networks);

  /// Keeps the tracks. The camera's settings must be the same.
  void follow(const std::shared_ptr<const CameraPlan>& plan);
  /// The frame came at `clock` seconds since 1970. `hurried` asks for a look without the detector.
  Moment look(const image::Frame& frame, double clock, bool hurried);
  /// The camera sends nothing. Its tracks are kept, so that what is parked is not announced again when it returns.
  Moment lose(const std::string& reason, double clock);

  const CameraState& state() const { return state_; }
  /// Any thread may read it.
  const StageTimes& times() const { return times_; }

 private:
  void locate(const image::Frame& frame, bool hurried);
  void set_status(events::Kind status);
  void read_scene(const image::Frame& frame);
  void set_scene(SceneState scene);
  void emit(events::Event event);
  Moment finish();

  StageTimes times_;
  std::shared_ptr<const DetectorShare::Seat> seat_;
  pipeline::CameraLocator locator_;
  events::TrackEvents tracks_;
  events::Health health_;
  std::optional<scene::Classifier> classifier_;
  CameraState state_;
  bool status_announced_ = false;
  double offered_detector_at_ = 0;
  double clock_ = 0;
  std::vector<events::Event> events_;
};

}  // namespace stillwatch::service
