#pragma once

#include <span>
#include <string>
#include <vector>

#include "stillwatch/measure/class_score.h"
#include "stillwatch/pipeline/datasets/scene_data.h"
#include "stillwatch/scene/training.h"

namespace stillwatch::pipeline {

/// How a model did on whole stills and clips.
struct SceneScore {
  struct Mistake {
    std::string path;
    std::string truth;
    std::string answer;
    float confidence = 0;
  };

  measure::ClassScore inputs;
  int frames = 0;
  int frames_right = 0;  ///< Classified singly, with no filter over time.
  std::vector<Mistake> mistakes;

  /// `states` are what the guesses' numbers stand for.
  static SceneScore of(std::span<const scene::Guess> guesses, std::span<const LabelledFile> files,
                       std::span<const std::string> states);

  void add(const LabelledFile& file, const std::string& answer, float confidence);
  double frame_accuracy() const { return frames > 0 ? static_cast<double>(frames_right) / frames : 0; }
  /// The most confident first.
  std::vector<Mistake> worst_mistakes(size_t count) const;
};

}  // namespace stillwatch::pipeline
