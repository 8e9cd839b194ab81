#pragma once

#include "stillwatch/service/cameras/camera_state.h"
#include "stillwatch/service/cameras/snapshots.h"

namespace stillwatch::service {

/// Drives the pipeline of one of the service's cameras: asks for its turn at the detector, logs its status, and takes
/// the snapshots of its events. It serves one thread, and knows nothing of connections.
class Analysis {
 public:
  /// Throws a UsageError if the plan asks for an unknown class.
  Analysis(const std::shared_ptr<const CameraPlan>& plan, Networks& networks);

  /// Keeps the tracks. The camera's settings must be the same.
  void follow(const std::shared_ptr<const CameraPlan>& plan);
  /// The frame came at `clock` seconds since 1970. A `late` frame is analysed without the detector, to catch up.
  Moment look(const image::Frame& frame, double clock, bool late);
  /// The camera sends nothing.
  Moment lose(const std::string& reason, double clock);

  void resume(const pipeline::CameraMemory& memory) { pipeline_.resume(memory); }
  pipeline::CameraMemory memory() { return pipeline_.memory(); }

  CameraState state() const { return {pipeline_.view(), plan_}; }
  /// Any thread may read it.
  const StageTimes& times() const { return times_; }

 private:
  Moment moment_of(std::vector<events::Event> events);

  std::shared_ptr<const CameraPlan> plan_;
  StageTimes times_;
  std::shared_ptr<const DetectorShare::Seat> seat_;
  pipeline::CameraPipeline pipeline_;
  Snapshots snapshots_;
  double last_permit_at_ = 0;
};

}  // namespace stillwatch::service
