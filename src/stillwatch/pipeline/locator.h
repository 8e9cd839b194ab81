#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "stillwatch/core/error.h"
#include "stillwatch/core/progress.h"
#include "stillwatch/core/thread_pool.h"
#include "stillwatch/events/event.h"
#include "stillwatch/pipeline/camera/camera_locator.h"
#include "stillwatch/pipeline/locate_options.h"

namespace stillwatch::pipeline {

class CameraPipeline;

/// Knowledge distillation for one camera: whether it trains a small student detector on the large one's boxes. It
/// always does where the detector is a learned file.
struct Distillation {
  bool learn = false;
  /// Where each new student is stored, and the last one is looked for. Empty keeps nothing.
  std::filesystem::path keep_in;
};

enum class InputKind { still, recording, live };

/// Takes each reported frame's objects, and the picture that they are in.
using LocatedSink = std::function<void(const Located&, const image::Picture&)>;

/// Receives the events of inputs that are processed one after another, and maps their times to one clock.
class EventSink {
 public:
  virtual ~EventSink() = default;
  /// `duration` is 0 where it is unknown.
  virtual void start_input(double duration) = 0;
  /// There is a look at `time` seconds into the input. Returns when that is, in seconds since 1970.
  virtual double advance(double time) = 0;
  virtual void add(const events::Event& event) = 0;
};

/// Finds objects in videos, stills and cameras: the library's side of `stillwatch locate`.
class Locator {
 public:
  /// Checks the options and loads the detector, downloading it if need be.
  explicit Locator(LocateOptions options);

  /// For a caller that brings its own frames. All cameras share the one detector. The Locator and `times` must outlive
  /// the result. A `detector`, if given, replaces the shared one for this camera.
  CameraLocator start(const std::string& name, const locate::Selection& selection, StageTimes& times,
                      std::shared_ptr<const detect::Detector> detector = nullptr,
                      const Distillation& distillation = {});
  /// Likewise, for the whole pipeline. Of `camera`, only the setup and the per-camera options are used.
  CameraPipeline start_pipeline(const std::string& name, const LocateOptions& camera, InputKind kind, StageTimes& times,
                                std::shared_ptr<const detect::Detector> detector = nullptr);

  /// Goes through one input. Nothing carries over from one to the next, and several may run at once.
  void run(const std::string& input, const LocatedSink& sink, const Progress& progress = no_progress,
           EventSink* events = nullptr);
  /// The same, but the sink gets the frames that are looked at, in place of the reported ones.
  void run_every_look(const std::string& input, const LocatedSink& sink, const Progress& progress = no_progress);
  /// The same as run(), for all the results at once.
  std::vector<Located> run(const std::string& input, const Progress& progress = no_progress);

  const LocateOptions& options() const { return options_; }
  /// Null for "none".
  const detect::Detector* detector() const { return detector_.get(); }
  const std::shared_ptr<const detect::Detector>& shared_detector() const { return detector_; }
  /// What each stage has cost so far.
  const StageTimes& times() const { return times_; }

 private:
  void check(const locate::Selection& selection) const;
  void process(const std::string& input, bool every_look, const LocatedSink& sink, EventSink* events,
               const Progress& progress);

  LocateOptions options_;
  ThreadPool pool_;
  StageTimes times_;
  std::shared_ptr<const detect::Detector> detector_;
  std::shared_ptr<const distill::Learned> learned_;
  std::shared_ptr<const DiscoveredNames> names_;
};

}  // namespace stillwatch::pipeline
