#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "stillwatch/detect/detector.h"
#include "stillwatch/distill/learning.h"
#include "stillwatch/locate/options.h"
#include "stillwatch/locate/selection.h"
#include "stillwatch/media/reader.h"
#include "stillwatch/pipeline/camera/camera_setup.h"

namespace stillwatch::pipeline {

enum class LocateMethod { automatic, paper };

/// All the options of a camera or a file, for the commands and the service alike.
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
  /// Whether an input learns a small detector of its own. If unset, live cameras do and files do not.
  std::optional<bool> learn;
  /// The file that the student is saved to and resumed from. Without it, a live camera has a file in the user's state
  /// folder.
  std::filesystem::path learned;
  distill::LearningOptions learning;
  /// Seconds of one picture after which a camera is frozen; 0 means never.
  double frozen_after = 15;
  CameraSetup setup;
  /// Threads for each input's decoder, where several inputs run at once. If unset, the decoder has all the threads.
  std::optional<int> decoder_threads;

  config::Fields fields();
  void check() const;
  bool can_learn() const { return method == LocateMethod::automatic && detector.name != "none"; }
};

/// Options that were given by name, as on a command line, and so win over a configuration file.
struct GivenOptions {
  LocateOptions values;
  std::vector<std::string> names;

  LocateOptions on_top_of(LocateOptions options) const;
};

}  // namespace stillwatch::pipeline
