#include "stillwatch/scene/heads.h"

#include <opencv2/imgproc.hpp>

#include "stillwatch/fit/loss.h"
#include "stillwatch/scene/model.h"
#include "stillwatch/scene/motion.h"
#include "support.h"

namespace stillwatch::scene {
namespace {

/// Every view is noise, but `telling` also shifts with the state. One example in `rarity` is of state 1.
std::vector<Example> made_up(int count, View telling, float shift, int rarity = 2, uint64_t seed = 1) {
  cv::RNG random(seed);
  std::vector<Example> examples;
  for (int i = 0; i < count; ++i) {
    const int state = i % rarity == 0 ? 1 : 0;
    Features features;
    for (const View view : {View::mean, View::extremes, View::motion, View::thumbnail}) {
      for (int k = 0; k < 12; ++k) {
        features[view].push_back(static_cast<float>(random.gaussian(1)) + (view == telling ? shift * state : 0));
      }
    }
    examples.push_back({std::make_shared<Features>(features), state, i});
  }
  assign_folds(examples);
  return examples;
}

FittedHeads fitted(const std::vector<Example>& examples, Method method = Method::automatic) {
  ThreadPool pool(2);
  return fit_heads(examples, 2, method, pool);
}

double held_out_recall(const std::vector<Example>& examples, const FittedHeads& result, int state) {
  double right = 0;
  for (int i = 0; i < std::ssize(examples); ++i) {
    right += examples[i].state == state && fit::arg_max(result.held_out[i]) == state ? 1 : 0;
  }
  return right / static_cast<double>(std::ranges::count(examples, state, &Example::state));
}

TEST(Heads, ListenToTheViewThatTellsAndKnowWhenItIsMissing) {
  const auto examples = made_up(200, View::motion, 1.5F);
  const FittedHeads result = fitted(examples);
  EXPECT_GT(held_out_recall(examples, result, 1), 0.95);
  EXPECT_GT(result.heads.moving.weights[2], 3 * result.heads.moving.weights[0]);

  Features features = *made_up(1, View::motion, 1.5F, 2, 9)[0].features;
  EXPECT_GT(result.heads.probabilities(features)[1], 0.9);
  features[View::motion].clear();
  EXPECT_NEAR(result.heads.probabilities(features)[1], 0.5, 0.2);
}

TEST(Heads, HeldOutAccuracyOnNoiseIsChance) {
  const auto examples = made_up(200, View::mean, 0);
  for (const Method method : {Method::automatic, Method::paper}) {
    const FittedHeads result = fitted(examples, method);
    EXPECT_NEAR(held_out_recall(examples, result, 0) + held_out_recall(examples, result, 1), 1, 0.22);
  }
}

TEST(Heads, LearnAStateWithFiveExamplesInAHundred) {
  const auto examples = made_up(100, View::mean, 1.5F, 20);
  for (const Method method : {Method::automatic, Method::paper}) {
    EXPECT_GE(held_out_recall(examples, fitted(examples, method), 1), 0.8);
  }
}

TEST(Folds, KeepCopiesTogetherAndSplitALoneClipByTime) {
  std::vector<Example> examples = made_up(40, View::mean, 0);
  for (int i = 0; i < 40; ++i) examples.push_back({examples[i].features, examples[i].state, 40 + i});
  for (int frame = 0; frame < 10; ++frame) examples.push_back({std::make_shared<Features>(), 2, 80, frame});
  EXPECT_THAT(assign_folds(examples), testing::ElementsAre(2));
  for (int i = 0; i < 40; ++i) EXPECT_EQ(examples[i].fold, examples[40 + i].fold);
  for (int frame = 0; frame < 10; ++frame) EXPECT_EQ(examples[80 + frame].fold, frame / 2);

  examples.push_back({examples[39].features, 0, 81});
  assign_folds(examples, examples.size() - 1);
  EXPECT_EQ(examples.back().fold, kFolds - 1) << "a new copy joins the old one";
}

TEST(Model, AnswersAlikeAfterSavingAndKeepsItsExamples) {
  Model model{
      .backbone = {"mine.onnx", "bytes"}, .region = {{{0, 0}, {1, 0}, {0, 0.5F}}}, .states = {"frei", "Tor \"3\""}};
  model.examples = made_up(20, View::mean, 2);
  model.heads = fitted(model.examples).heads;
  model.novelty = NoveltyDetector::learn(model.examples, {std::vector(12, -1.0F)});
  const ScratchFolder folder;
  model.save(folder / "model");

  const Model loaded = Model::load(folder / "model");
  EXPECT_EQ(loaded.states, model.states);
  EXPECT_EQ(loaded.backbone, model.backbone);
  EXPECT_EQ(loaded.region.corners.back().y, 0.5F);
  const Features& features = *model.examples[7].features;
  EXPECT_EQ(loaded.heads.probabilities(features), model.heads.probabilities(features));
  EXPECT_THAT((*loaded.examples.at(7).features)[View::motion],
              testing::Pointwise(testing::FloatNear(0.01F), features[View::motion]));
  EXPECT_EQ(loaded.novelty.judge(features), Sight::familiar);
  EXPECT_EQ(loaded.novelty.judge({{std::vector(12, -3.0F)}}), Sight::covered);
}

TEST(NoveltyDetector, TellsASmearedLensFromDusk) {
  std::vector<Example> examples = made_up(20, View::mean, 0);
  Features features;
  for (Example& example : examples) {
    features = *example.features;
    for (float& value : features[View::mean]) value += 10;
    features[View::detail] = {20, 0.5F};
    example.features = std::make_shared<Features>(features);
  }
  const NoveltyDetector novelty = NoveltyDetector::learn(examples, {});
  features[View::mean][0] += 15;
  features[View::detail] = {4, 0.5F};
  EXPECT_EQ(novelty.judge(features), Sight::familiar);
  features[View::detail] = {4, 0.1F};
  EXPECT_EQ(novelty.judge(features), Sight::covered);
}

TEST(Motion, MeasuresSpeedBySecondsAndNotByFrames) {
  cv::Mat ground(kMotionSize.height, kMotionSize.width + 8, CV_8U);
  cv::RNG(1).fill(ground, cv::RNG::UNIFORM, 0, 256);
  cv::GaussianBlur(ground, ground, {}, 1.5);
  const auto commonest_octave = [&](int pixels, double seconds) {
    const std::vector<float> counts = describe_motion(ground.colRange(0, kMotionSize.width),
                                                      ground.colRange(pixels, pixels + kMotionSize.width), seconds);
    return fit::arg_max(std::span(counts).subspan(size_t{27} * 6, 6));
  };
  EXPECT_EQ(commonest_octave(1, 0.125), 3);
  EXPECT_EQ(commonest_octave(2, 0.25), 3);
  EXPECT_EQ(commonest_octave(2, 0.125), 4);
}

TEST(Cutout, ShowsNothingOutsideItsRegion) {
  cv::Mat pixels(100, 200, CV_8UC3, cv::Scalar::all(255));
  pixels(cv::Rect(100, 50, 100, 50)) = cv::Scalar::all(0);
  const auto picture = image::picture_of(pixels);
  const Cutout corner(Region::from_numbers(std::vector{0.5F, 0.5F, 0.5F, 0.5F}), {20, 20});
  EXPECT_EQ(cv::sum(corner.rgb(*picture))[0], 0);
  EXPECT_EQ(cv::sum(corner.grey(*picture))[0], 0);
  const cv::Mat triangle = Cutout({{{0, 0}, {1, 0}, {0, 1}}}, {20, 20}).grey(*picture);
  EXPECT_EQ(triangle.at<uint8_t>(2, 2), 255);
  EXPECT_EQ(triangle.at<uint8_t>(18, 18), 114);
  EXPECT_THAT(error_of([] { Cutout({{{0, 0}, {1, 0}, {0.5F, 0}}}, {20, 20}); }), testing::HasSubstr("no part"));
}

}  // namespace
}  // namespace stillwatch::scene
