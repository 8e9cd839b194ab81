#include "stillwatch/scene/novelty_detector.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stillwatch/core/error.h"
#include "stillwatch/fit/loss.h"

namespace stillwatch::scene {
namespace {

constexpr size_t kMostReferences = 192;
// Rain, fog and dusk take a camera's view up to about 0.3 from a fine day's, however alike the examples were. Other
// places start at about 0.4.
constexpr float kLeastStrangeDistance = 0.38F;
constexpr float kShareOfSpan = 0.9F;

void append_direction(fit::Matrix& rows, const std::vector<float>& values) {
  const float length = std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 1e-12F));
  rows.append(values);
  for (float& value : rows[rows.rows() - 1]) value /= length;
}

/// Farthest-point sampling, so that a few night pictures among many by day are kept.
std::vector<int> varied_examples(const fit::Matrix& similarity) {
  std::vector<int> chosen;
  std::vector<float> distances(similarity.rows(), 2);
  while (chosen.size() < std::min(kMostReferences, distances.size())) {
    const auto row = similarity[chosen.emplace_back(fit::arg_max(distances))];
    for (size_t i = 0; i < distances.size(); ++i) distances[i] = std::min(distances[i], 1 - row[i]);
  }
  return chosen;
}

float percentile(std::vector<float> values, size_t percent) {
  std::ranges::sort(values);
  return values[(values.size() - 1) * percent / 100];
}

std::vector<float> least_detail_of(std::span<const Example> examples) {
  std::vector<float> least((*examples.front().features)[View::detail].size());
  std::vector<float> values(examples.size());
  for (size_t k = 0; k < least.size(); ++k) {
    for (size_t i = 0; i < examples.size(); ++i) values[i] = (*examples[i].features)[View::detail].at(k);
    least[k] = percentile(values, 1);
  }
  return least;
}

}  // namespace

NoveltyDetector NoveltyDetector::learn(std::span<const Example> examples,
                                       const std::vector<std::vector<float>>& covers) {
  fit::Matrix directions;
  for (const Example& example : examples) append_direction(directions, (*example.features)[View::mean]);
  fit::Matrix similarity(directions.rows(), directions.rows());
  fit::add_product(directions, directions.transposed(), similarity);
  const std::vector<int> chosen = varied_examples(similarity);

  std::vector<float> distances;
  for (int i = 0; i < similarity.rows(); ++i) {
    float nearest = -2;
    for (const int other : chosen) {
      if (examples[other].fold != examples[i].fold) nearest = std::max(nearest, similarity[i][other]);
    }
    distances.push_back(nearest < -1 ? 0 : 1 - nearest);
  }

  fit::Matrix references;
  for (const int i : chosen) references.append(directions[i]);
  for (const std::vector<float>& cover : covers) append_direction(references, cover);
  return {references.transposed(), static_cast<int>(covers.size()), percentile(distances, 50),
          percentile(distances, 99), least_detail_of(examples)};
}

float NoveltyDetector::span() const {
  const int examples = references.columns() - covers;
  fit::Matrix similarity(references.columns(), references.columns());
  fit::add_product(references.transposed(), references, similarity);
  std::vector<float> furthest(examples);
  for (int i = 0; i < examples; ++i) furthest[i] = 1 - std::ranges::min(similarity[i].first(examples));
  return percentile(furthest, 50);
}

Sight NoveltyDetector::judge(const Features& features) const {
  fit::Matrix direction;
  append_direction(direction, features[View::mean]);
  if (direction.columns() != references.rows()) throw Error("the model was trained with another backbone");
  fit::Matrix similarity(1, references.columns());
  fit::add_product(direction, references, similarity);
  const float to_example = 1 - std::ranges::max(similarity[0].first(references.columns() - covers));
  const float to_cover = covers > 0 ? 1 - std::ranges::max(similarity[0].last(covers)) : 2;
  // Some backbones see through a blur that hides what matters. Dusk and fog lower the detail too, but not its share.
  const auto under_half = [](float detail, float least) { return detail < least / 2; };
  const bool smeared = !least_detail.empty() && std::ranges::equal(features[View::detail], least_detail, under_half);
  // Bare ground in a small region is like a cover too, but it is nearer still to its own examples.
  if (to_example > usual_distance && (smeared || to_cover < 0.6F * to_example)) return Sight::covered;
  if (to_example <= std::max(kLeastStrangeDistance, 1.5F * long_distance)) return Sight::familiar;
  // In a small region, a tree's shadow changes the picture nearly as much as a change of state does.
  const bool has_detail = !least_detail.empty() && features[View::detail].front() >= least_detail.front() / 2;
  return has_detail && to_example < std::min(to_cover, kShareOfSpan * span()) ? Sight::familiar : Sight::strange;
}

}  // namespace stillwatch::scene
