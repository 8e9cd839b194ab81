#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "stillwatch/core/progress.h"
#include "stillwatch/discover/namer.h"
#include "stillwatch/locate/paper_method.h"
#include "stillwatch/locate/selection.h"
#include "stillwatch/distill/learning.h"
#include "stillwatch/locate/tracking_method.h"
#include "stillwatch/media/reader.h"
#include "stillwatch/pipeline/camera/discovered_names.h"

namespace stillwatch::pipeline {

enum class LocateMethod { automatic, paper };

struct LocateOptions {
  LocateMethod method = LocateMethod::automatic;
  /// Reports a second.
  double rate = 1;
  /// Its rates and threads are set from the other options.
  media::ReadOptions read;
  /// Its threads are those of the whole job.
  detect::DetectorOptions detector;
  /// A folder of `stillwatch discover`, whose names label what they fit. Changes to it take effect while running.
  std::filesystem::path names;
  locate::Selection selection;
  locate::TrackingOptions tracking;
  locate::PaperOptions paper;
  /// Hears of every look, also those between the reported ones, with the inputs in order.
  std::function<void(const Located&)> on_look;
  /// Blanked in the pictures that are written.
  std::vector<Region> privacy;
  /// Whether an input learns a small detector of its own. Unless it is said, live cameras do and files do not.
  std::optional<bool> learn;
  /// Where what is learned is kept, and gone on from. Without it, a live camera has a file beside the models.
  std::filesystem::path learned;
  distill::LearningOptions learning;
  /// For each input, where several are run at once. Otherwise its decoder has all the threads.
  std::optional<int> decoder_threads;
};

/// Whether one camera learns a small detector of its own. It always does where the detector is a learned file.
struct Distillation {
  bool learn = false;
  /// Where each new student is stored, and the last one is looked for. Empty keeps nothing.
  std::filesystem::path keep_in;
};

/// Takes each reported frame's objects, and the picture that they are in.
using LocatedSink = std::function<void(const Located&, const image::Picture&)>;

/// Finds the objects in the frames of one camera or file. It serves one thread at a time.
class CameraLocator {
 public:
  /// `names` and `school` may be null.
  CameraLocator(std::string name, locate::Selection selection, std::unique_ptr<locate::Method> method,
                std::shared_ptr<const DiscoveredNames> names, StageTimes& times,
                std::shared_ptr<const distill::Distiller> distiller = nullptr);

  /// Give it the frames that Locator::look_rates() picks, in order. `reported` says that the answer will be used, and
  /// is not only a step towards a later one.
  Located look(const image::Frame& frame, bool reported);
  /// Changes the cores that the detector may use on this camera.
  void set_budget(double cores) { method_->set_budget(cores); }
  /// Changes what is reported, and keeps the tracks.
  void set_masks(std::vector<Region> masks);
  /// Nothing if this camera does not learn.
  std::optional<distill::LearningStatus> learning() const;

 private:
  std::string name_;
  locate::Selection selection_;
  std::unique_ptr<locate::Method> method_;
  std::shared_ptr<const DiscoveredNames> names_;
  std::optional<discover::Namer> namer_;
  StageTimes* times_;
  std::shared_ptr<const distill::Distiller> distiller_;
};

/// Finds objects in videos, stills and cameras: the library's side of `stillwatch locate`.
class Locator {
 public:
  /// Checks the options and loads the detector, downloading it if need be.
  explicit Locator(LocateOptions options);

  /// For a caller that brings its own frames. All cameras share the one detector. The Locator and `times` must outlive
  /// the result. A `detector` stands in for the shared one on this camera.
  CameraLocator start(const std::string& name, const locate::Selection& selection, StageTimes& times,
                      std::shared_ptr<const detect::Detector> detector = nullptr, const Distillation& distillation = {});
  /// For ReadOptions::rates.
  const std::vector<double>& look_rates() const { return options_.read.rates; }

  /// Goes through one input. Nothing carries over from one to the next, and several may run at once.
  void run(const std::string& input, const LocatedSink& sink, const Progress& progress = no_progress);
  /// The same, but the sink also gets the frames that are looked at between the reported ones.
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
  void go_through(const std::string& input, bool every_look, const LocatedSink& sink, const Progress& progress);

  LocateOptions options_;
  ThreadPool pool_;
  StageTimes times_;
  std::shared_ptr<const detect::Detector> detector_;
  std::shared_ptr<const distill::Learned> learned_;
  std::shared_ptr<const DiscoveredNames> names_;
};

}  // namespace stillwatch::pipeline
