#include "stillwatch/scene/filter.h"

#include <cmath>
#include <opencv2/core.hpp>

#include "stillwatch/scene/frame_pair.h"
#include "support.h"

namespace stillwatch::scene {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

const std::vector kClear{0.9999F, 0.0001F};
const std::vector kBlocked{0.0001F, 0.9999F};

std::vector<double> fold_after(Filter& filter, std::vector<float> probabilities, int expected_state) {
  EXPECT_EQ(filter.add({.probabilities = std::move(probabilities)}).state, expected_state);
  std::vector<double> fold = filter.log_fold();
  for (double& value : fold) value = std::exp(value);
  return fold;
}

/// The paper rounds to four decimals at every step.
auto as_published(const std::vector<double>& values) { return Pointwise(DoubleNear(1e-4), values); }

TEST(PaperFold, GivesThePublishedTables) {
  Filter traffic({Method::paper}, 0.9893);
  fold_after(traffic, {.0100F, .7930F, .1683F, .0286F}, 1);
  EXPECT_THAT(fold_after(traffic, {.0131F, .3091F, .5098F, .1681F}, 1), as_published({.0001, .1986, .0798, .0048}));
  EXPECT_THAT(fold_after(traffic, {.0131F, .2754F, .3399F, .3717F}, 1), as_published({.0000, .0524, .0267, .0018}));

  Filter obstruction({Method::paper}, 0.725);
  fold_after(obstruction, {.3270F, .6730F}, 1);
  EXPECT_THAT(fold_after(obstruction, {.5010F, .4990F}, 1), as_published({.1843, .3166}));
  EXPECT_THAT(fold_after(obstruction, {.4600F, .5400F}, 1), as_published({.1047, .1908}));
}

TEST(PaperFold, StillRanksStatesWhereItsValuesWouldUnderflow) {
  const std::deque<Observation> window(5000, {.probabilities = {0.3F, 0.4F, 0.3F}});
  const std::vector<double> fold = log_paper_fold(window, 0.99);
  EXPECT_LT(fold[1], -4000);
  EXPECT_GT(fold[1], fold[0] + 1000);
}

TEST(Filter, AWindowOfOneIsTheFrameItself) {
  for (const Method method : {Method::automatic, Method::paper}) {
    Filter filter({method, 1}, 0.9);
    filter.add({0, kClear});
    EXPECT_NEAR(filter.add({1, {0.4F, 0.6F}}).probabilities[1], 0.6, 1e-6);
  }
}

/// Seconds from a change, after a minute of the other state, until the answer follows.
double delay_at(double rate) {
  Filter filter({}, 1);
  for (int frame = static_cast<int>(-60 * rate); frame < 0; ++frame) filter.add({frame / rate, kClear});
  int frame = 0;
  while (frame < 1000 && filter.add({frame / rate, kBlocked}).state == 0) ++frame;
  return frame / rate;
}

TEST(Filter, HoldsForTwoSecondsAndFollowsWithinFourAtAnyFrameRate) {
  for (const double rate : {1.0, 1.25, 5.0, 25.0}) {
    EXPECT_GE(delay_at(rate), 2) << rate;
    EXPECT_LE(delay_at(rate), 4) << rate;
  }
  EXPECT_EQ(delay_at(1.0 / 30), 0) << "the last snapshot is old news";
}

TEST(Filter, DoesNotGrowCertainOfWhatTheFramesDoubt) {
  Filter filter({}, 1);
  for (int second = 0; second < 100; ++second) EXPECT_LT(filter.add({1.0 * second, {0.6F, 0.4F}}).confidence(), 0.8);
}

TEST(Filter, IsUnknownAtOnceWhenCoveredAndSoonWhenStrange) {
  Filter filter({}, 1);
  EXPECT_EQ(filter.add({0, kClear, Sight::strange}).state, std::nullopt);
  filter.add({1, kClear});
  EXPECT_EQ(filter.add({2, kBlocked, Sight::strange}).state, 0);
  EXPECT_EQ(filter.add({3, kClear, Sight::covered}).state, std::nullopt);
  EXPECT_EQ(filter.add({4, kClear, Sight::strange}).state, std::nullopt);
  EXPECT_EQ(filter.add({60, kBlocked}).state, 1);
}

TEST(FramePairSampler, PairsEachDueFrameWithOneATenthOfASecondBefore) {
  const auto picture = image::picture_of(cv::Mat(4, 4, CV_8UC3));
  for (const auto& [fps, gap] : {std::pair{30.0, 0.1}, {10.0, 0.1}, {5.0, 0.2}, {2.0, 0.0}}) {
    FramePairSampler sampler({.rate = 1});
    int pairs = 0;
    for (int frame = 0; frame < 3 * fps; ++frame) {
      const std::optional<FramePair> pair = sampler.add({frame, frame / fps, picture});
      if (!pair || pairs++ == 0) continue;
      EXPECT_NEAR(pair->frame.time - pair->earlier.value_or(pair->frame).time, gap, 1e-9) << fps;
    }
    EXPECT_EQ(pairs, 3);
  }
}

/// Of three states, at uneven times, with some frames certain and some strange or covered.
std::vector<Observation> random_observations(int count, cv::RNG& random) {
  std::vector<Observation> observations;
  for (double time = 0; std::ssize(observations) < count; time += std::pow(10, random.uniform(-2.0, 2.0))) {
    const float first = random.uniform(0, 5) == 0 ? 1 : random.uniform(0.F, 1.F);
    const float second = (1 - first) * random.uniform(0.F, 1.F);
    observations.push_back(
        {time, {first, second, 1 - first - second}, static_cast<Sight>(std::max(random.uniform(-7, 3), 0))});
  }
  return observations;
}

TEST(Filter, GivesProbabilitiesAndFavoursNoStateForItsPlaceInTheList) {
  cv::RNG random(1);
  for (const FilterOptions& options : {FilterOptions{}, {Method::automatic, 5}, {Method::paper}}) {
    Filter filter(options, 0.9);
    Filter mirrored(options, 0.9);
    for (Observation& observation : random_observations(300, random)) {
      const std::vector<float> answer = filter.add(observation).probabilities;
      EXPECT_THAT(answer, testing::Each(testing::Ge(0)));
      EXPECT_NEAR(answer[0] + answer[1] + answer[2], 1, 1e-5);
      std::ranges::reverse(observation.probabilities);
      EXPECT_THAT(mirrored.add(observation).probabilities,
                  Pointwise(testing::FloatNear(1e-5F), {answer[2], answer[1], answer[0]}));
    }
  }
}

TEST(Filter, AWindowForgetsAllBeforeIt) {
  cv::RNG random(2);
  for (int trial = 0; trial < 100; ++trial) {
    const FilterOptions options{trial % 2 == 0 ? Method::automatic : Method::paper, random.uniform(1, 10)};
    const std::vector<Observation> all = random_observations(20, random);
    const auto last_answer = [&](std::span<const Observation> observations) {
      Filter filter(options, 0.9);
      Answer answer;
      for (const Observation& observation : observations) answer = filter.add(observation);
      return answer.probabilities;
    };
    EXPECT_EQ(last_answer(all), last_answer(std::span(all).last(*options.window)));
  }
}

}  // namespace
}  // namespace stillwatch::scene
