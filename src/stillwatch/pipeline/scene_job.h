#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "stillwatch/media/reader.h"
#include "stillwatch/pipeline/batch.h"
#include "stillwatch/scene/classifier.h"

namespace stillwatch::pipeline {

/// Many inputs and one model, as `stillwatch classify` takes them.
struct ClassifyJob {
  /// Videos, stills, folders of them, and cameras.
  std::vector<std::string> inputs;
  std::shared_ptr<const scene::Model> model;
  scene::ClassifyOptions options;
  /// The inputs are one camera's, in order. They share a filter and a clock, on which each follows 1/rate seconds after
  /// the last reading of the one before.
  bool sequence = false;
  media::ReadOptions read;
  nets::RuntimeOptions runtime;
  /// The caller adds the model's file to its settings.
  BatchOptions batch{};

  config::Fields fields();
};

using ReadingSink = std::function<void(const BatchInput&, const scene::Reading&)>;

/// Gives each reading to `sink`, in the order of the inputs. A bad input does not stop the others: the result has a
/// line for each.
std::vector<std::string> run_job(const ClassifyJob& job, const ReadingSink& sink,
                                 const Progress& progress = no_progress);

}  // namespace stillwatch::pipeline
