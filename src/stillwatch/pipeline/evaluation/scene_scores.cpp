#include "stillwatch/pipeline/evaluation/scene_scores.h"

#include <algorithm>

namespace stillwatch::pipeline {

SceneScore SceneScore::of(std::span<const scene::Guess> guesses, std::span<const LabelledFile> files,
                          std::span<const std::string> states) {
  SceneScore score;
  for (const scene::Guess& guess : guesses) {
    score.add(files[guess.lesson], guess.answer.state ? states[*guess.answer.state] : scene::kUnknown,
              guess.answer.confidence());
    score.frames += guess.frames;
    score.frames_right += guess.frames_right;
  }
  return score;
}

void SceneScore::add(const LabelledFile& file, const std::string& answer, float confidence) {
  inputs.add(file.label, answer, confidence);
  if (answer != file.label) mistakes.push_back({file.path, file.label, answer, confidence});
}

std::vector<SceneScore::Mistake> SceneScore::worst_mistakes(size_t count) const {
  std::vector<Mistake> worst = mistakes;
  std::ranges::stable_sort(worst, std::greater(), &Mistake::confidence);
  worst.resize(std::min(count, worst.size()));
  return worst;
}

}  // namespace stillwatch::pipeline
