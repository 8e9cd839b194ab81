#pragma once

#include <deque>
#include <mutex>
#include <thread>

#include "stillwatch/media/live_feed.h"
#include "stillwatch/service/cameras/analysis.h"
#include "stillwatch/service/cameras/governor.h"
#include "stillwatch/service/store/recorder.h"

namespace stillwatch::service {

/// One running camera: a thread that decodes, and one that analyses. Any thread may ask for its state.
class Camera {
 public:
  /// Checks the plan, and starts nothing yet.
  Camera(std::shared_ptr<const CameraPlan> plan, Networks& networks, const Governor& governor, Recorder& recorder);

  /// It goes on from the recorder's memory of a camera of its name, which must have stopped.
  void start();
  /// Asks its threads to end, so that many cameras can do so side by side.
  void close() { thread_.request_stop(); }
  /// Waits for its threads to end.
  void stop() { thread_ = {}; }

  /// Takes effect at once. The settings must be the same.
  void follow(std::shared_ptr<const CameraPlan> plan);
  std::shared_ptr<const CameraPlan> plan() const;
  CameraState state() const;

 private:
  void run(const std::stop_token& stop);
  void step(media::LiveFeed& feed);
  void record(Moment moment, bool is_last = false);
  void publish(const media::LiveFeed::Status& feed, const Pace& pace);

  const Governor& governor_;
  Recorder& recorder_;

  // Used only by the analysis thread.
  Analysis analysis_;
  std::deque<double> arrivals_;
  double delay_ = 0;
  pipeline::CameraMemory remembered_;
  double remembered_at_ = 0;
  double compare_at_ = 0;
  std::optional<double> dropped_at_;

  mutable std::mutex mutex_;
  std::shared_ptr<const CameraPlan> plan_;
  CameraState state_;
  StageCost decoding_;
  std::jthread thread_;
};

}  // namespace stillwatch::service
