#include "stillwatch/locate/paper_method.h"

#include <opencv2/core.hpp>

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
  EXPECT_THAT(method.look({.picture = image::picture_of(yard.render(40))}), testing::IsEmpty());
  const std::vector<Object> objects = method.look({.picture = image::picture_of(yard.render(41))});
  ASSERT_FALSE(objects.empty());
  EXPECT_GT(iou(objects[0].box, yard.truth(41)[0].box), 0.3);
  EXPECT_THAT(method.look({.picture = image::picture_of(image::resized(yard.render(45), {320, 180}))}),
              testing::IsEmpty());
}

TEST(Fusion, IgnoresOrderIsSettledAtOnceAndLetsMotionRemoveNoNetworkBox) {
  cv::RNG random(1);
  const auto some = [&](Source source) {
    const auto value = [&] { return random.uniform(1.F, 60.F); };
    std::vector<Object> objects(random.uniform(0, 15));
    for (Object& object : objects) object = {{value(), value(), value(), value()}, source, {}, value()};
    return objects;
  };
  const auto boxes_of = [](const std::vector<Object>& objects) {
    std::vector<Box> boxes(objects.size());
    std::ranges::transform(objects, boxes.begin(), &Object::box);
    return boxes;
  };
  for (int i = 0; i < 300; ++i) {
    const std::vector<Object> network = some(Source::network);
    const std::vector<Object> motion = some(Source::motion);
    const std::vector<Object> fused = fuse(network, motion, {});
    EXPECT_EQ(boxes_of(fuse({network.rbegin(), network.rend()}, {motion.rbegin(), motion.rend()}, {})),
              boxes_of(fused));
    const auto movers = std::ranges::find(fused, Source::motion, &Object::source);
    EXPECT_EQ(boxes_of({fused.begin(), movers}), boxes_of(fuse(network, {}, {})));
    EXPECT_EQ(boxes_of(fuse({fused.begin(), movers}, {movers, fused.end()}, {})), boxes_of(fused));
    for (const Object& mover : fuse({}, motion, {})) {
      const bool alone = std::ranges::none_of(network, [&](const Object& o) { return iou(o.box, mover.box) > 0.4F; });
      EXPECT_TRUE(!alone || std::ranges::count(fused, mover.box, &Object::box) == 1);
    }
  }
}

}  // namespace
}  // namespace stillwatch::locate
