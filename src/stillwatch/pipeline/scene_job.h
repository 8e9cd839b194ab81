#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "stillwatch/media/reader.h"
#include "stillwatch/scene/classifier.h"

namespace stillwatch::pipeline {

/// Many inputs and one model, as `stillwatch classify` takes them.
struct ClassifyJob {
  /// Videos, stills and cameras. See media::expand_inputs for folders.
  std::vector<std::string> inputs;
  std::shared_ptr<const scene::Model> model;
  scene::ClassifyOptions options;
  /// The inputs are one camera's, in order. They share a filter and a clock, on which each follows 1/rate seconds after
  /// the last reading of the one before.
  bool sequence = false;
  media::ReadOptions read;
  nets::RuntimeOptions runtime;
};

/// Gives each reading to `sink` with the index of its input, in the order of the inputs. A bad input does not stop the
/// others: the result has a line for each.
std::vector<std::string> run_job(const ClassifyJob& job, const std::function<void(int, const scene::Reading&)>& sink,
                                 const Progress& progress = no_progress);

}  // namespace stillwatch::pipeline
