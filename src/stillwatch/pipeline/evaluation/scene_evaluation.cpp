#include "stillwatch/pipeline/evaluation/scene_evaluation.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>

#include "stillwatch/core/error.h"
#include "stillwatch/core/text.h"
#include "stillwatch/pipeline/scene_job.h"

namespace stillwatch::pipeline {
namespace {

/// For each file, the fold that tests it, or nothing if it is only trained on.
using Folds = std::vector<std::string>;

std::vector<std::string> labels_of(const std::vector<LabelledFile>& files) {
  std::set<std::string> labels;
  for (const LabelledFile& file : files) labels.insert(file.label);
  return {labels.begin(), labels.end()};
}

Folds folds_from_column(const std::vector<LabelledFile>& files, const std::string& column) {
  Folds folds;
  for (const LabelledFile& file : files) {
    const auto cell = file.columns.find(lower_case(column));
    require(cell != file.columns.end(), "`folds` {}: the data has no such column", column);
    if (cell->second.empty()) throw Error("{} has no {}", file.path, column);
    folds.push_back(cell->second);
  }
  if (std::set(folds.begin(), folds.end()).size() < 2) throw Error("the column {} has only one value", column);
  return folds;
}

Folds folds_as_in_training(const std::vector<LabelledFile>& files, scene::Lessons& lessons,
                           const scene::BackboneSource& backbone) {
  const std::vector<std::string> labels = labels_of(files);
  std::vector<scene::Example> examples = lessons.examples(backbone, lessons.all());
  for (scene::Example& example : examples) {
    example.state = static_cast<int>(std::ranges::find(labels, files[example.input].label) - labels.begin());
  }
  scene::assign_folds(examples);
  Folds folds(files.size());
  for (const scene::Example& example : examples) folds[example.input] = std::to_string(example.fold);
  return folds;
}

/// The model that tested one file, and its readings.
struct Tested {
  std::shared_ptr<const scene::Model> model;
  std::vector<scene::Reading> readings;
};

SceneEvaluation::Joined joined_data(const SceneEvaluationJob& job, const std::vector<LabelledFile>& files,
                                    const std::vector<Tested>& tested) {
  SceneEvaluation::Joined joined;
  std::vector<measure::TimedAnswer> single;
  std::vector<measure::TimedAnswer> filtered;
  std::optional<scene::Filter> filter;
  std::vector<std::string> states;
  for (size_t i = 0; i < files.size(); ++i) {
    const double start = single.empty() ? 0 : single.back().time + 1 / job.reading.frame_pairs.rate;
    for (const scene::Reading& reading : tested[i].readings) {
      const scene::Model& model = *tested[i].model;
      // One filter runs through the folds' models, unless one of them was never shown some state.
      if (std::exchange(states, model.states) != model.states) filter.emplace(job.filter, model.accuracy);
      scene::Observation observation = reading.observation;
      observation.time += start;
      const scene::Answer answer = filter->add(observation);
      single.push_back({observation.time, files[i].label, model.name_of(reading.own.state)});
      filtered.push_back({observation.time, files[i].label, model.name_of(answer.state)});
      joined.filtered_frames.add(files[i].label, filtered.back().answer, answer.confidence());
    }
  }
  joined.single_frames = measure::score_changes(single);
  joined.filtered = measure::score_changes(filtered);
  return joined;
}

void score(const std::vector<LabelledFile>& files, const Folds& folds, const std::vector<Tested>& tested,
           SceneEvaluation& result) {
  for (size_t i = 0; i < files.size(); ++i) {
    const auto& [model, readings] = tested[i];
    if (readings.empty()) continue;
    const scene::Answer& verdict = readings.back().steady;
    result.score.add(files[i], model->name_of(verdict.state), verdict.confidence());
    std::ranges::find(result.folds, folds[i], &SceneEvaluation::Fold::name)
        ->inputs.add(files[i].label, model->name_of(verdict.state), verdict.confidence());
    for (const scene::Reading& reading : readings) {
      ++result.score.frames;
      if (model->name_of(reading.own.state) == files[i].label) ++result.score.frames_right;
      if (!reading.own.state) ++result.frames_unknown;
    }
  }
}

std::vector<LabelledFile> read_files(const SceneEvaluationJob& job, Folds& folds) {
  if (is_split(job.data)) {
    std::vector<LabelledFile> files = job.model ? std::vector<LabelledFile>() : read_labelled(job.data / "train");
    folds.resize(files.size());
    files.append_range(read_labelled(job.data / "test", job.model ? job.model->states : labels_of(files)));
    folds.resize(files.size(), "test");
    return files;
  }
  std::vector<LabelledFile> files = read_labelled(job.data, job.model ? job.model->states : Folds());
  if (job.model) {
    folds.assign(files.size(), "all");
  } else if (!job.fold_column.empty() || files.front().columns.contains("fold")) {
    folds = folds_from_column(files, job.fold_column.empty() ? "fold" : job.fold_column);
  }
  return files;
}

}  // namespace

SceneEvaluation evaluate(const SceneEvaluationJob& job) {
  job.filter.check();
  require(job.fold_column.empty() || !(job.model || is_split(job.data)), "`folds` needs a CSV, and no `model`");
  Folds folds;
  const std::vector<LabelledFile> files = read_files(job, folds);
  scene::Lessons lessons(lessons_of(files, job.training.method), job.reading);
  if (folds.empty()) folds = folds_as_in_training(files, lessons, job.training.backbones.front());

  SceneEvaluation result;
  std::vector<Tested> tested(files.size());
  std::set<std::string> skipped;
  for (const std::string& fold : std::set(folds.begin(), folds.end())) {
    if (fold.empty()) continue;
    std::vector<int> to_train;
    std::vector<int> to_test;
    for (const int i : lessons.all()) (folds[i] == fold ? to_test : to_train).push_back(i);
    ClassifyJob test{
        .model = job.model, .options = {job.filter, job.reading.frame_pairs}, .runtime = job.reading.runtime};
    if (!test.model) {
      scene::Model model = scene::train(lessons, to_train, job.training).model;
      model.examples = {};
      test.model = std::make_shared<scene::Model>(std::move(model));
    }
    for (const int i : to_test) {
      test.inputs.push_back(files[i].path);
      tested[i].model = test.model;
    }
    const auto keep = [&](const BatchInput& input, const scene::Reading& reading) {
      tested[to_test[input.argument]].readings.push_back(reading);
    };
    for (const std::string& failure : run_job(test, keep, job.reading.progress)) {
      spdlog::warn("skipped: {}", failure);
      skipped.insert(failure);
    }
    result.folds.push_back({fold, test.model->backbone.name});
  }

  score(files, folds, tested, result);
  if (result.score.frames == 0) throw Error("none of the test files of {} can be read", job.data.string());
  if (result.score.frames > result.score.inputs.total()) result.joined = joined_data(job, files, tested);
  skipped.insert_range(lessons.skipped());
  result.skipped.assign(skipped.begin(), skipped.end());
  return result;
}

}  // namespace stillwatch::pipeline
