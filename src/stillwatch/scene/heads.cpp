#include "stillwatch/scene/heads.h"

#include <algorithm>
#include <atomic>
#include <set>

#include "stillwatch/fit/trainer.h"

namespace stillwatch::scene {
namespace {

/// Stands for the fit that leaves no fold out.
constexpr int kWhole = kFolds;

fit::TrainOptions paper_training(int examples) {
  constexpr int kBatch = 32;
  const int epochs = std::clamp(150 * kBatch / std::max(examples, 1), 5, 60);
  return {.epochs = epochs, .batch = kBatch, .learning_rate = 3e-3F, .dropout = 0.5F};
}

int count_inputs(std::span<const Example> examples) {
  std::set<int> inputs;
  for (const Example& example : examples) inputs.insert(example.input);
  return static_cast<int>(inputs.size());
}

/// The examples that have one view.
struct Table {
  fit::Matrix features;
  std::vector<int> indices;
  std::vector<int> labels;
  std::vector<int> folds;
  std::vector<float> weights;

  Table(std::span<const Example> examples, View view) {
    for (int i = 0; i < std::ssize(examples); ++i) {
      if (!examples[i].features->has(view)) continue;
      features.append((*examples[i].features)[view]);
      indices.push_back(i);
      labels.push_back(examples[i].state);
      folds.push_back(examples[i].fold);
      weights.push_back(examples[i].weight);
    }
  }

  std::vector<float> weights_without(int fold) const {
    std::vector<float> kept = weights;
    for (size_t i = 0; i < kept.size(); ++i) kept[i] = folds[i] == fold ? 0 : kept[i];
    return fit::balanced_weights(labels, kept);
  }
};

/// One head for each fold left out, and the whole one. They are fitted side by side as the outputs of a single head,
/// which reads the features once for all of them and fills the vector registers.
std::vector<fit::Head> fit_linear(const Table& table, int states, int inputs, ThreadPool& pool,
                                  const Progress& progress) {
  std::vector<std::vector<float>> weights;
  for (int fold = 0; fold <= kWhole; ++fold) weights.push_back(table.weights_without(fold));
  const auto loss = [&](int row, std::span<const float> outputs, std::span<float> gradient) {
    float sum = 0;
    for (int fold = 0; fold <= kWhole; ++fold) {
      sum += fit::softmax_loss(outputs.subspan(fold * states, states), table.labels[row], weights[fold][row],
                               gradient.subspan(fold * states, states));
    }
    return sum;
  };
  fit::Head all = fit::Head::create(table.features, (kWhole + 1) * states, {.scaling = fit::Scaling::together});
  // Accuracy is flat for a decade either side of this, and the blend sets the confidence, so it needs no search.
  const float decay = std::clamp(0.05F / inputs, 2e-5F, 2e-3F);
  fit::train(all, table.features, loss,
             {.solver = fit::Solver::lbfgs, .epochs = 40, .weight_decay = decay, .progress = progress}, pool);
  std::vector<fit::Head> heads;
  for (int fold = 0; fold <= kWhole; ++fold) heads.push_back(all.slice(fold * states, states));
  return heads;
}

std::vector<fit::Head> fit_published(const Table& table, int states, ThreadPool& pool, const Progress& progress) {
  std::vector<fit::Head> heads(
      kWhole + 1, fit::Head::create(table.features, states, {.hidden = {256}, .scaling = fit::Scaling::together}));
  fit::TrainOptions options = paper_training(table.features.rows());
  options.progress = progress;
  pool.for_each(kWhole + 1, [&](int fold) {
    fit::train(heads[fold], table.features, fit::classification_loss(table.labels, table.weights_without(fold)),
               options, pool);
  });
  return heads;
}

/// Leaves out a view that some state lacks, or merely having it would count against that state.
std::vector<View> usable_views(std::span<const Example> examples) {
  std::vector<View> views;
  for (const View view : {View::mean, View::token, View::spread, View::extremes, View::layout, View::motion}) {
    std::set<int> all;
    std::set<int> with_view;
    for (const Example& example : examples) {
      all.insert(example.state);
      if (example.features->has(view)) with_view.insert(example.state);
    }
    if (with_view == all) views.push_back(view);
  }
  return views;
}

/// Sets the blends from the held-out logits of all folds but one.
void fit_blends(Heads& heads, std::span<const Example> examples, const fit::Matrix& logits, int left_out) {
  const int count = static_cast<int>(heads.views.size());
  const int states = logits.columns() / count;
  const std::vector<int> labels = states_of(examples);
  std::vector<std::set<int>> folds_of_state(states);
  for (const Example& example : examples) folds_of_state[example.state].insert(example.fold);
  // Frames of one clip are hardly more evidence than one of them.
  const float independence = static_cast<float>(std::max<int>(count_inputs(examples), 2 * kFolds)) / examples.size();

  const auto blend_of = [&](int used) {
    std::vector<float> evidence;
    for (const Example& example : examples) {
      const bool was_learnable = folds_of_state[example.state].size() > 1;
      const bool counts = example.fold != left_out && was_learnable && example.features->has(heads.views[used - 1]);
      evidence.push_back(counts ? 1 : 0);
    }
    evidence = fit::balanced_weights(labels, evidence);
    for (float& weight : evidence) weight *= std::min(independence, 1.0F);
    return Blend::fitted(logits, labels, evidence, used, states);
  };
  heads.moving = blend_of(count);
  heads.still = heads.uses_motion() ? blend_of(count - 1) : heads.moving;
}

const Blend& blend_for(const Heads& heads, const Features& features) {
  return features.has(View::motion) ? heads.moving : heads.still;
}

}  // namespace

std::vector<float> Heads::probabilities(const Features& features) const {
  const Blend& blend = blend_for(*this, features);
  std::vector<float> logits;
  for (size_t i = 0; i < blend.weights.size(); ++i) {
    logits.append_range(heads[i].predict(features[views[i]]));
  }
  return fit::softmax(blend.apply(logits));
}

FittedHeads fit_heads(std::span<const Example> examples, int states, Method method, ThreadPool& pool,
                      const Progress& progress) {
  const bool paper = method == Method::paper;
  const int size = static_cast<int>(examples.size());
  FittedHeads fitted{{.views = paper ? std::vector{View::mean} : usable_views(examples)}, {size, states}};
  Heads& heads = fitted.heads;
  const int count = static_cast<int>(heads.views.size());
  heads.heads.resize(count);

  fit::Matrix logits(size, count * states);
  std::atomic<int> done = 0;
  const Progress overall = [&](std::string_view job, double, double) { progress(job, done, count); };
  pool.for_each(count, [&](int view) {
    const Table table(examples, heads.views[view]);
    const std::vector<fit::Head> by_fold = paper ? fit_published(table, states, pool, overall)
                                                 : fit_linear(table, states, count_inputs(examples), pool, overall);
    for (int row = 0; row < table.features.rows(); ++row) {
      std::ranges::copy(by_fold[table.folds[row]].predict(table.features[row]),
                        &logits[table.indices[row]][view * states]);
    }
    heads.heads[view] = by_fold[kWhole];
    ++done;
  });

  heads.still = heads.moving = {{1}, std::vector<float>(states)};
  for (int fold = 0; fold <= kWhole; ++fold) {
    if (!paper) fit_blends(heads, examples, logits, fold);
    for (int i = 0; i < size; ++i) {
      if (examples[i].fold != fold) continue;
      std::ranges::copy(fit::softmax(blend_for(heads, *examples[i].features).apply(logits[i])),
                        fitted.held_out[i].begin());
    }
  }
  return fitted;
}

void tune_heads(Heads& heads, std::span<const Example> examples, ThreadPool& pool) {
  for (size_t i = 0; i < heads.heads.size(); ++i) {
    const Table table(examples, heads.views[i]);
    fit::TrainOptions options = paper_training(table.features.rows());
    if (heads.heads[i].layers.size() == 1) options.learning_rate *= 10;  // One layer moves its outputs far more slowly.
    fit::train(heads.heads[i], table.features, fit::classification_loss(table.labels, table.weights_without(kWhole)),
               options, pool);
  }
}

}  // namespace stillwatch::scene
