#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stillwatch/pipeline/evaluation/scene_scores.h"
#include "stillwatch/scene/classifier.h"

namespace stillwatch::pipeline {

/// What `stillwatch eval scene` does. The test is the first of these that applies: `model` on all the data; a model
/// trained on train/ on test/; each value of a CSV column against the rest; five folds as training makes them.
struct SceneEvaluationJob {
  std::filesystem::path data;
  std::shared_ptr<const scene::Model> model;
  /// Empty means "fold", if there is such a column.
  std::string fold_column;
  scene::TrainOptions training;
  scene::LessonOptions reading;
  scene::FilterOptions filter;
};

struct SceneEvaluation {
  struct Fold {
    std::string name;
    std::string backbone;
    measure::ClassScore inputs;
  };
  /// The test clips joined end to end, in the order in which they are listed.
  struct Joined {
    measure::ChangeScore single_frames;
    measure::ChangeScore filtered;
    measure::ClassScore filtered_frames;
  };

  std::vector<Fold> folds;
  SceneScore score;  ///< An input's answer is that of its last frame's window, as classify gives it.
  int frames_unknown = 0;
  std::optional<Joined> joined;  ///< Not for stills.
  std::vector<std::string> skipped;
};

SceneEvaluation evaluate(const SceneEvaluationJob& job);

}  // namespace stillwatch::pipeline
