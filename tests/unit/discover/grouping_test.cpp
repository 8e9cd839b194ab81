#include "stillwatch/discover/grouping.h"

#include "made_up.h"
#include "stillwatch/discover/clusters.h"
#include "stillwatch/discover/recogniser.h"
#include "support.h"

namespace stillwatch::discover {
namespace {

using testing::ElementsAre;

std::vector<const SeenTrack*> pointers_to(const std::vector<SeenTrack>& tracks) {
  std::vector<const SeenTrack*> pointers(tracks.size());
  std::ranges::transform(tracks, pointers.begin(), [](const SeenTrack& track) { return &track; });
  return pointers;
}

std::vector<size_t> group_sizes(const std::vector<SeenTrack>& tracks) {
  ThreadPool pool(2);
  std::vector<size_t> sizes;
  for (const std::vector<int>& group : group_tracks(pointers_to(tracks), {}, pool)) sizes.push_back(group.size());
  return sizes;
}

TEST(Grouping, FindsRareKindsAndLeavesOddOnesApart) {
  EXPECT_THAT(group_sizes(made_up_tracks({60, 1, 30, 3, 2, 1})), ElementsAre(60, 30, 3, 2, 1, 1));
}

TEST(Grouping, TakesOneKindOrNextToNothing) {
  EXPECT_THAT(group_sizes(made_up_tracks({40})), ElementsAre(40));
  EXPECT_THAT(group_sizes(made_up_tracks({5}, 1, 0)), ElementsAre(5));
  EXPECT_THAT(group_sizes(made_up_tracks({1})), ElementsAre(1));
  EXPECT_THAT(group_sizes({}), ElementsAre());
}

TEST(Grouping, HeedsTheDetectorOnlyWhereOutlinesSayNothing) {
  for (const float spread : {0.08F, 0.6F}) {
    std::vector<SeenTrack> tracks = made_up_tracks({30}, 1, spread);
    for (SeenTrack& track : tracks) track.label = track.number % 3 == 0 ? "car" : "truck";
    EXPECT_EQ(group_sizes(tracks), (spread < 0.1F ? std::vector<size_t>{30} : std::vector<size_t>{20, 10}));
  }
}

TEST(Grouping, NeverPutsPeopleWithVehicles) {
  std::vector<SeenTrack> tracks = made_up_tracks({30}, 1, 0.08F);
  for (SeenTrack& track : tracks) track.label = track.number % 3 == 0 ? "car" : "person";
  EXPECT_THAT(group_sizes(tracks), ElementsAre(20, 10));
}

TEST(Clusters, FindsOneTooRareToBeInTheSample) {
  cv::RNG random(1);
  fit::Matrix points;
  std::vector<int> rows;
  for (int i = 0; i < 12'000; ++i) {
    const float centre = i < 8 ? 9 : i % 2 * 3;
    points.append(std::vector{centre + random.uniform(0.0F, 0.1F), random.uniform(0.0F, 0.1F)});
    rows.push_back(i);
  }
  ThreadPool pool;
  const auto clusters = take_clusters(points, rows, {.resolution = 0.1F, .longest_gap = 1}, pool);
  ASSERT_EQ(clusters.size(), 3);
  EXPECT_THAT(clusters.back(), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
  EXPECT_TRUE(rows.empty());
}

TEST(Recogniser, KnowsLooseKindsByLookAndLabelAlsoFromItsFile) {
  std::vector<SeenTrack> people = made_up_tracks({20}, 1, 0.4F);
  for (SeenTrack& track : people) track.label = "person";
  const std::vector<SeenTrack> tugs = made_up_tracks({0, 3});
  ThreadPool pool;
  const Recogniser learned(std::vector<NamedTracks>{{"crew", pointers_to(people)}, {"tug", pointers_to(tugs)}}, pool);
  const ScratchFolder folder;
  TensorFileWriter file({"test", 1});
  learned.save(file);
  file.write(folder / "model");

  cv::RNG random(99);
  for (const Recogniser& recogniser : {learned, Recogniser(TensorFile(folder / "model"))}) {
    EXPECT_THAT(recogniser.names(), ElementsAre("crew", "tug"));
    EXPECT_EQ(recogniser.recognise(made_up_descriptor(0, 0.4F, random), "person"), 0);
    EXPECT_EQ(recogniser.recognise(made_up_descriptor(0, 0.4F, random), "dog"), std::nullopt);
    EXPECT_EQ(recogniser.recognise({made_up_descriptor(1, 0.08F, random).outline, {}}, "truck"), 1);
    EXPECT_EQ(recogniser.recognise(made_up_descriptor(2, 0.08F, random), "person"), std::nullopt);
  }
}

TEST(Recogniser, IgnoringAFewSmudgesDoesNotDropWhatTheDetectorKnows) {
  std::vector<SeenTrack> smudges = made_up_tracks({3});
  for (SeenTrack& track : smudges) track.views[0].descriptor.outline.back() = 0.15F;
  ThreadPool pool;
  const Recogniser recogniser(std::vector<NamedTracks>{{"ignore", pointers_to(smudges)}}, pool);
  EXPECT_EQ(recogniser.recognise(smudges[0].views[0].descriptor, std::nullopt), 0);
  EXPECT_EQ(recogniser.recognise(smudges[0].views[0].descriptor, "car"), std::nullopt);
}

}  // namespace
}  // namespace stillwatch::discover
