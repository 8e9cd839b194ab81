#include "stillwatch/locate/paper_method.h"

#include "stillwatch/synthetic/yard.h"
#include "support.h"

namespace stillwatch::locate {
namespace {

Object named(Box box, float score = 0.9F) { return {box, Source::network, "car", score}; }
Object moving(Box box) { return {.box = box, .source = Source::motion, .score = 0.1F}; }

TEST(Fusion, DropsAFlowBoxOnlyIfItOverlapsAndHasTheSameShape) {
  EXPECT_EQ(fuse({named({0, 0, 100, 100})}, {moving({5, 5, 100, 100})}, {}).size(), 1);
  EXPECT_EQ(fuse({named({0, 0, 100, 100})}, {moving({0, 0, 100, 45})}, {}).size(), 2);    // IoU 0.45, shape 0.45
  EXPECT_EQ(fuse({named({0, 0, 100, 100})}, {moving({50, 0, 100, 100})}, {}).size(), 2);  // IoU 0.33
}

TEST(Fusion, KeepsTheBetterOfTwoNetworkBoxes) {
  const std::vector<Object> fused = fuse({named({0, 0, 100, 100}, 0.8F), named({9, 0, 100, 100}, 0.9F)}, {}, {});
  ASSERT_EQ(fused.size(), 1);
  EXPECT_EQ(fused[0].box.left, 9);
}

TEST(PaperMethod, ProposesWhatMovesAndRestartsOnANewSize) {
  const synthetic::Yard yard({.size = {480, 270}, .noise = 0, .actors = {synthetic::standard_actors()[0]}});
  ThreadPool pool(2);
  StageTimes times;
  PaperMethod method({}, std::nullopt, {nullptr, pool, times});
  EXPECT_THAT(method.look({.picture = image::picture_of(yard.render(40))}, true), testing::IsEmpty());
  const std::vector<Object> objects = method.look({.picture = image::picture_of(yard.render(41))}, true);
  ASSERT_FALSE(objects.empty());
  EXPECT_GT(iou(objects[0].box, yard.truth(41)[0].box), 0.3);
  EXPECT_THAT(method.look({.picture = image::picture_of(image::resized(yard.render(45), {320, 180}))}, true),
              testing::IsEmpty());
}

}  // namespace
}  // namespace stillwatch::locate
