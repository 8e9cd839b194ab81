#pragma once

#include <memory>
#include <optional>

#include "stillwatch/scene/model.h"

namespace stillwatch::scene {

struct ClassifyOptions {
  FilterOptions filter;
  FramePairOptions
      frame_pairs;  ///< Motion is used only if the model was trained with it, and never by the paper's method.
};

/// The result for one frame. Model::name_of gives the names of its states.
struct Reading {
  int64_t frame = 0;
  Observation observation;
  Answer own;                    ///< From this frame alone.
  Answer steady;                 ///< From it and those before.
  std::vector<double> log_fold;  ///< Under the paper's method.
};

/// Follows the state of one camera. Cameras on any threads may share the model, and the backbone, which is what
/// model.backbone.load() gives.
class Classifier {
 public:
  Classifier(std::shared_ptr<const Model> model, std::shared_ptr<const nets::Backbone> backbone,
             const ClassifyOptions& options = {});

  /// Takes the camera's frames in order, and reads those that are due. The others cost nothing. Motion needs at least
  /// four frames a second, and is best at ten.
  std::optional<Reading> add(const image::Frame& frame);
  /// Reads a pair whether or not one is due.
  Reading read(const FramePair& pair);

  /// The options in effect. Ask a media::Reader for their read_rates().
  const FramePairOptions& frame_pairs() const { return options_.frame_pairs; }
  const Model& model() const { return *model_; }

 private:
  std::shared_ptr<const Model> model_;
  ClassifyOptions options_;
  Describer describer_;
  FramePairSampler sampler_;
  Filter filter_;
};

}  // namespace stillwatch::scene
