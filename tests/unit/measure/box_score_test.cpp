#include "stillwatch/measure/box_score.h"

#include "stillwatch/core/files.h"
#include "support.h"

namespace stillwatch::measure {
namespace {

constexpr Box kLeft{0, 0, 10, 10};
constexpr Box kRight{50, 0, 10, 10};

Object named(Box box, const char* label, std::optional<int> track = {}) {
  return {box, Source::network, label, 1, track};
}
Object moving(Box box) { return {.box = box, .source = Source::motion}; }

TEST(BoxScore, ASmearedMotionBoxCountsForCorLocAlone) {
  const BoxTruth truth{{"car", "bus"}, {{0, {{kLeft, 1, 0}, {kRight, 2, 1}}}}};
  const std::vector<Located> results = {{.objects = {named(kLeft, "car"), moving({50, 0, 50, 10})}}};
  const BoxScore score = score_boxes(results, truth);
  EXPECT_EQ(score.corloc.both(), 100);
  EXPECT_EQ(score.corloc.network(), 50);
  EXPECT_EQ(score.corloc_by_kind.at("bus").motion(), 100);
  EXPECT_EQ(score.strict(), 50);
  EXPECT_EQ(score.precision(), 50);
  EXPECT_EQ(score.idf1(), std::nullopt);
}

TEST(BoxScore, ASecondBoxIsFalseButAnUnlabelledKindIsNot) {
  const BoxTruth truth{{"person"}, {{0, {{kLeft}}}}};
  const std::vector<Located> results = {{.objects = {named(kLeft, "person"), moving(kLeft), named(kRight, "car")}}};
  EXPECT_EQ(score_boxes(results, truth).false_alarms, 1);
}

TEST(BoxScore, ACarThatWasParkedFromTheStartIsNoFalseAlarmWhereOnlyMoversAreLabelled) {
  std::vector<Located> results;
  for (int second = 0; second < 5; ++second) {
    results.push_back({.frame = second, .time = 1.0 * second, .objects = {named(kRight, "car")}});
    if (second >= 3) results.back().objects.push_back(named(kLeft, "car"));  // A track that stayed behind.
  }
  EXPECT_EQ(score_boxes(results, {{"moving"}, {}}).false_alarms, 2);
  EXPECT_EQ(score_boxes(results, {{"car"}, {}}).false_alarms, 7);
}

TEST(BoxScore, AnyNameCountsForAKindThatIsNeitherPersonNorVehicle) {
  const std::vector<Located> results = {{.objects = {named(kLeft, "bird"), named(kRight, "kite")}}};
  const BoxScore score = score_boxes(results, {{"fly"}, {{0, {{kLeft}}}}});
  EXPECT_EQ(score.found, 1);
  EXPECT_EQ(score.false_alarms, 1);
}

TEST(BoxScore, ANamedBoxBeyondTheLabelledDistanceIsNoFalseAlarm) {
  const BoxTruth truth{{"car"}, {{0, {{kLeft}}}}};
  const auto false_alarms = [&](const Object& spare) {
    return score_boxes(std::vector<Located>{{.objects = {spare}}}, truth).false_alarms;
  };
  EXPECT_EQ(false_alarms(named({50, 0, 7, 7}, "car")), 0);
  EXPECT_EQ(false_alarms(named({50, 0, 9, 9}, "car")), 1);
  EXPECT_EQ(false_alarms(moving({50, 0, 7, 7})), 1);
}

TEST(BoxScore, EachErrorIsOfOneKind) {
  const BoxTruth truth{{"person"}, {{0, {{kLeft}, {kRight}, {{100, 0, 10, 10}}}}}};
  const std::vector<Located> results = {
      {.objects = {moving(kLeft), moving({1, 1, 3, 3}), moving({55, 0, 10, 10}), moving({0, 50, 10, 10})}}};
  const BoxErrors errors = score_boxes(results, truth).errors;
  EXPECT_THAT((std::array{errors.absent, errors.loose, errors.duplicate, errors.invented}), testing::Each(1));
}

TEST(BoxScore, AChangeOfTrackCostsIdf1) {
  BoxTruth truth{{"person"}, {}};
  std::vector<Located> results;
  for (int frame = 0; frame < 4; ++frame) {
    truth.frames[frame] = {{kLeft, 7}};
    results.push_back({.frame = frame, .objects = {named(kLeft, "person", frame == 3 ? 2 : 1)}});
  }
  EXPECT_EQ(score_boxes(results, truth).f1(), 100);
  EXPECT_EQ(score_boxes(results, truth).idf1(), 75);
  EXPECT_EQ(score_boxes(results, truth).errors.id_switches, 1);
}

TEST(BoxTruth, ReadsFilesAsWindowsSavesThemAndNamesABadLine) {
  const ScratchFolder clip;
  write_file(clip / "gt/labels.txt",
             "\xEF\xBB\xBF"
             "car\r\nbelt loader\r\n");
  write_file(clip / "gt/gt.txt", "frame;id;x;y;w;h\r\n\r\n3;5;1.5;2;30;40;1;2;1\r\n");
  const BoxTruth truth = read_box_truth(clip.path());
  EXPECT_EQ(truth.frames.at(2).at(0).box, (Box{1.5F, 2, 30, 40}));
  EXPECT_EQ(truth.kinds.at(truth.frames.at(2).at(0).kind), "belt loader");
  write_file(clip / "gt/gt.txt", "1;1;1;2;3;4\n2;1;1,5;2;3;4,25\n");
  EXPECT_EQ(read_box_truth(clip.path()).frames.at(1).at(0).box, (Box{1.5F, 2, 3, 4.25F}));
  write_file(clip / "gt/gt.txt", "1;1;1;2;3;4\n2;1;1,500;2;3;4\n");
  EXPECT_THAT(error_of([&] { read_box_truth(clip.path()); }), testing::HasSubstr("line 2: \"1,500\""));
  write_file(clip / "gt/gt.txt", "999;1;1;2;3;4\n1.030;1;1;2;3;4\n");
  EXPECT_THAT(error_of([&] { read_box_truth(clip.path()); }), testing::HasSubstr("line 2: \"1.030\""));
}

}  // namespace
}  // namespace stillwatch::measure
