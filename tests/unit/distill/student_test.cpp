// The student on the rendered yard, taught by a detector that reads colours.
#include <opencv2/core.hpp>

#include "drum_detector.h"
#include "stillwatch/core/files.h"
#include "stillwatch/distill/distiller.h"
#include "stillwatch/distill/learned.h"
#include "stillwatch/locate/tracking_method.h"
#include "stillwatch/measure/box_score.h"
#include "stillwatch/synthetic/yard.h"
#include "support.h"

namespace stillwatch::distill {
namespace {

using synthetic::Actor;
using testing::Contains;
using testing::HasSubstr;

constexpr float kDrumLength = 0.16F;

/// Calls a large drum a "bus".
class Teacher final : public DrumDetector {
 public:
  std::vector<Object> detect(const cv::Mat& rgb, float min_score) const override {
    std::vector<Object> objects = DrumDetector::detect(rgb, min_score);
    for (Object& object : objects) object.label = track::size_of(object.box) > 100 ? "bus" : label;
    return objects;
  }
  std::string label = "car";
};

/// A drum crosses every two seconds, in one of three lanes.
std::vector<Actor> traffic(double seconds) {
  std::vector<Actor> actors;
  for (int i = 0; 2 * i < seconds; ++i) {
    const float lane = 0.15F + 0.2F * (i % 3);
    const float from = i % 2 == 0 ? -0.1F : 1.1F;
    actors.push_back(
        {synthetic::Kind::drum, kDrumLength, 0, 1, {{2.0 * i, {from, lane}}, {2.0 * i + 6, {1 - from, lane}}}});
  }
  return actors;
}

struct Scene {
  double seconds = 0;
  std::vector<Actor> actors = traffic(seconds);
  const Learned* learned = nullptr;
  LearningOptions options;
  locate::Selection selection;
  double budget = 0.5;
  int threads = 1;
  /// From then on the teacher calls drums people, so the student is wrong about them all.
  double relabel_at = HUGE_VAL;
};

struct Watched {
  std::vector<Located> results;
  measure::BoxScore score;
  std::vector<std::string> news;
  std::optional<Learned> kept;
  PseudoLabels samples;
  /// The teacher's calls up to each frame.
  std::vector<int> calls;

  bool by_student(double time) const { return *results.at(static_cast<size_t>(5 * time)).by_student; }
};

Watched watch(const Scene& scene) {
  const synthetic::Yard yard({.size = {256, 160}, .frame_rate = 5, .seconds = scene.seconds, .actors = scene.actors});
  Watched watched;
  const auto distiller = std::make_shared<Distiller>(
      scene.options, scene.learned != nullptr ? std::optional(scene.learned->student) : std::nullopt,
      scene.learned != nullptr ? scene.learned->samples : PseudoLabels(),
      [&](const std::string& news) { watched.news.push_back(news); },
      [&](const Student& student, const PseudoLabels& samples) { watched.kept = {student, {}, samples}; });
  const auto teacher = std::make_shared<Teacher>();
  ThreadPool pool(scene.threads);
  StageTimes times;
  locate::TrackingMethod method({.budget = scene.budget}, scene.selection, {teacher, pool, times}, distiller);
  measure::BoxTruth truth{{"moving"}, {}};
  for (int frame = 0; frame < yard.frames(); ++frame) {
    if (yard.time_of(frame) >= scene.relabel_at) teacher->label = "person";
    const std::vector<Object> objects =
        method.look({frame, yard.time_of(frame), image::picture_of(yard.render(frame))});
    watched.results.push_back({.frame = frame, .objects = objects, .by_student = distiller->answering() != nullptr});
    watched.calls.push_back(teacher->calls);
    for (const auto& [actor, box] : yard.truth(frame)) truth.frames[frame].push_back({box, actor});
  }
  watched.score = measure::score_boxes(watched.results, truth);
  watched.samples = distiller->samples();
  return watched;
}

const Watched& first_day() {
  static const Watched watched = watch({.seconds = 80});
  return watched;
}

const Learned* learned() { return &first_day().kept.value(); }

TEST(Student, TakesOverByItselfAndThenTheTeacherIsRarelyCalled) {
  const Watched& watched = first_day();
  EXPECT_FALSE(watched.by_student(20));
  EXPECT_TRUE(watched.by_student(60));
  EXPECT_TRUE(watched.by_student(79));
  EXPECT_GE(watched.score.f1(), 90);
  const int audits = watched.calls.back() - watched.calls[299];
  EXPECT_GE(audits, 1);
  EXPECT_LE(2 * audits, watched.calls[99]);
  EXPECT_EQ(watched.results.back().objects.at(0).label, "car");
}

TEST(Student, GivesTheSameBoxesFromAFileAndOnAnyNumberOfThreads) {
  const ScratchFolder folder;
  learned()->save(folder / "student");
  const Learned loaded = Learned::load(folder / "student");
  loaded.save(folder / "again");
  EXPECT_TRUE(read_file(folder / "student") == read_file(folder / "again"));
  const Watched before = watch({.seconds = 12, .learned = learned()});
  const Watched after = watch({.seconds = 12, .learned = &loaded, .threads = 3});
  EXPECT_FALSE(after.by_student(0));
  EXPECT_TRUE(after.by_student(11));
  ASSERT_EQ(after.results.back().objects.size(), before.results.back().objects.size());
  EXPECT_EQ(after.results.back().objects.at(0).box, before.results.back().objects.at(0).box);
}

TEST(Student, OneThatSeesNothingNeverAnswers) {
  Learned blind = *learned();
  blind.student.head.layers.back().bias[0][0] = 100;
  const Watched watched = watch({.seconds = 15, .learned = &blind});
  EXPECT_TRUE(std::ranges::none_of(watched.results, [](const Located& located) { return *located.by_student; }));
  EXPECT_THAT(watched.news, Contains(HasSubstr("the teacher goes on answering")));
  EXPECT_GE(watched.score.f1(), 90);
}

TEST(Student, TheTeacherTakesOverWhenTheyDisagreeAndTheMistakesAreFedBack) {
  const Watched watched = watch({.seconds = 100, .learned = learned(), .relabel_at = 12});
  EXPECT_TRUE(watched.by_student(11));
  EXPECT_FALSE(watched.by_student(30));
  EXPECT_THAT(watched.news, Contains(HasSubstr("the teacher takes over")));
  EXPECT_THAT(watched.kept.value().student.labels, testing::ElementsAre("car", "person"));
  EXPECT_TRUE(watched.by_student(99)) << testing::PrintToString(watched.news);
  EXPECT_EQ(watched.results.back().objects.at(0).label, "person");
}

TEST(Student, WhatItHasNeverSeenGetsTheTeachersLabel) {
  std::vector<Actor> actors = traffic(22);
  actors.push_back({synthetic::Kind::drum, 0.42F, 0, 1, {{15, {-0.2F, 0.8F}}, {23, {1.2F, 0.8F}}}});
  std::erase_if(actors, [](const Actor& actor) { return actor.path[0].place.y > 0.5F && actor.length == kDrumLength; });
  const Watched watched = watch({.seconds = 22, .actors = actors, .learned = learned()});
  EXPECT_TRUE(watched.by_student(15));
  for (size_t frame = 90; frame < 100; ++frame) {
    std::vector<std::optional<std::string>> labels;
    for (const Object& object : watched.results[frame].objects) {
      if (object.box.centre().y > 100) labels.push_back(object.label);
    }
    EXPECT_THAT(labels, testing::ElementsAre("bus")) << frame;
  }
}

TEST(Student, ExpectsLargerThingsNearerThanItHasSeenAny) {
  std::vector<Box> examples;
  for (int row = 0; row < 40; ++row) {
    const float y = 0.2F + 0.01F * row;
    examples.push_back(Box::around({0.5F, y}, 0.1F * y, 0.3F * y));
  }
  EXPECT_NEAR(Shapes(examples).usual_at({50, 85}, {100, 100}).height, 0.3F * 85, 2);
}

TEST(Student, LessonsHoldNothingOfAMaskedRegion) {
  const Watched watched = watch({.seconds = 8,
                                 .options = {.only_gather = true},
                                 .selection = {.masks = {Region::from_numbers(std::array{0.0F, 0.0F, 0.5F, 1.0F})}}});
  int masked_patches = 0;
  for (const auto& sample : watched.samples) {
    for (const Patch& patch : sample->changes.patches) {
      const int columns = std::min(128 - patch.area.x, patch.area.width);
      if (columns <= 0) continue;
      ++masked_patches;
      EXPECT_EQ(cv::countNonZero(patch.grey.colRange(0, columns * patch.zoom())), 0);
      EXPECT_EQ(cv::countNonZero(patch.difference.colRange(0, columns) != 128), 0);
    }
  }
  EXPECT_GT(masked_patches, 0);
}

TEST(Student, MemoryStaysBoundedAndKeepsOldAndNewLessons) {
  Distiller distiller({.only_gather = true}, std::nullopt, {});
  const cv::Mat pixels = cv::Mat::zeros(200, 200, CV_8U);
  for (int i = 0; i < 3000; ++i) {
    const Object object{{1.0F * i, 0, 10, 10}, Source::network, "car"};
    distiller.take({{{200, 200}, {{{0, 0, 200, 200}, pixels, pixels, pixels}}}, {object}}, i, true);
    ASSERT_LE(count_bytes(distiller.samples()), 24 << 20);
  }
  EXPECT_EQ(distiller.samples().front()->objects[0].box.left, 0);
  EXPECT_GE(distiller.samples().back()->objects[0].box.left, 2998);
}

TEST(Student, AMirroredBoxIsDescribedAsItsMirrorImage) {
  cv::RNG random(1);
  Patch patch{{0, 0, 40, 40}};
  Patch mirror = patch;
  for (const auto plane : {&Patch::grey, &Patch::difference, &Patch::marks}) {
    random.fill(patch.*plane = cv::Mat(40, 40, CV_8U), cv::RNG::UNIFORM, 0, 256);
    cv::flip(patch.*plane, mirror.*plane, 1);
  }
  std::vector<float> asked(Channels::kFeatures);
  std::vector<float> flipped(Channels::kFeatures);
  Channels({{40, 40}, {patch}}).describe({3.5F, 8, 17, 25}, true, asked);
  Channels({{40, 40}, {mirror}}).describe({19.5F, 8, 17, 25}, false, flipped);
  EXPECT_THAT(asked, testing::Pointwise(testing::FloatNear(1e-3F), flipped));
  EXPECT_GT(std::ranges::max(asked), 0.5F);
}

TEST(Student, ADamagedFileIsRefusedOrHarmless) {
  const ScratchFolder folder;
  Learned small = *learned();
  small.samples = {small.samples.back()};
  small.save(folder / "whole");
  const std::string bytes = read_file(folder / "whole");
  fit::Random random(1);
  int refused = 0;
  for (int i = 0; i < 60; ++i) {
    std::string damaged = bytes;
    if (i % 10 == 0) damaged.resize(random.next() % bytes.size());
    for (int k = 0; k < 20 * (i % 3) + 1; ++k)
      damaged[random.next() % damaged.size()] = static_cast<char>(random.next());
    write_file(folder / "damaged", damaged);
    const std::string error = error_of([&] {
      const Learned loaded = Learned::load(folder / "damaged");
      agreement_on(loaded.samples, loaded.student);
    });
    if (error == "no error") continue;
    EXPECT_THAT(error, HasSubstr("damaged"));
    ++refused;
  }
  EXPECT_GE(refused, 6);
}

}  // namespace
}  // namespace stillwatch::distill
