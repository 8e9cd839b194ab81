#include <opencv2/core.hpp>

#include "stillwatch/discover/gatherer.h"
#include "stillwatch/discover/namer.h"
#include "stillwatch/discover/outline.h"
#include "stillwatch/synthetic/yard.h"
#include "support.h"

namespace stillwatch::discover {
namespace {

using synthetic::Kind;

/// Counts how often it is asked for pixels.
class CountingPicture final : public image::Picture {
 public:
  explicit CountingPicture(const cv::Mat& rgb) : inner_(image::picture_of(rgb)) {}
  Size size() const override { return inner_->size(); }
  cv::Mat grey(Size size) const override { return inner_->grey(size); }
  cv::Mat rgb_part(const cv::Rect& region, Size size) const override {
    ++cuts;
    return inner_->rgb_part(region, size);
  }
  mutable int cuts = 0;

 private:
  std::shared_ptr<const image::Picture> inner_;
};

/// One object, parked on the yard's painted line, and the yard without it.
struct Parked {
  explicit Parked(Kind kind, float length = 0.4F, float angle = 0, float light = 1)
      : yard({.size = {240, 160}, .actors = {{kind, length, angle, light, {{0, {0.5F, 0.5F}}, {1, {0.5F, 0.5F}}}}}}),
        picture(yard.render(0)) {}

  Located at(double time) const {
    return {.frame = static_cast<int64_t>(time),
            .time = time,
            .size = picture.size(),
            .objects = {{.box = yard.truth(0).at(0).box, .label = "kite", .track = 7}}};
  }
  std::vector<float> outline() const {
    Cutout cutout(picture, at(0).objects[0].box);
    EXPECT_FALSE(cutout.take_ground(at(1), picture));
    EXPECT_TRUE(cutout.take_ground({}, *image::picture_of(yard.render(20))));
    return outline_of(cutout);
  }

  synthetic::Yard yard;
  CountingPicture picture;
};

TEST(Outline, ChangesWithTheKindAndLittleWithSizeAngleOrLight) {
  std::vector<std::vector<float>> earlier;
  for (int i = 0; i < synthetic::kKinds; ++i) {
    const std::vector<float> outline = Parked(static_cast<Kind>(i)).outline();
    EXPECT_LT(distance_between(outline, Parked(static_cast<Kind>(i), 0.27F, 20.0F + 47 * i, 0.8F).outline()), 0.3) << i;
    for (const std::vector<float>& other : earlier) EXPECT_GT(distance_between(outline, other), 0.6) << i;
    earlier.push_back(outline);
  }
}

TEST(Outline, TakesAnyBox) {
  const Parked scene(Kind::cart);
  for (const Box& box :
       {Box{0, 0, 240, 160}, Box{239.9F, 159.9F, 0.1F, 0.1F}, Box{0, 5, 240, 0.2F}, Box{3, 0, 1, 160}}) {
    EXPECT_TRUE(cv::checkRange(outline_of(Cutout(scene.picture, box))));
  }
}

TEST(Gatherer, ReturnsWhatStaysOnceAndCutsItOutEverMoreRarely) {
  const Parked scene(Kind::drum);
  const Describer describer({});
  Gatherer gatherer(describer);
  std::vector<SeenTrack> tracks;
  for (int time = 0; time < 3600; ++time)
    std::ranges::move(gatherer.add(scene.at(time), scene.picture), std::back_inserter(tracks));
  EXPECT_TRUE(gatherer.finish().empty());
  ASSERT_EQ(tracks.size(), 1);
  EXPECT_EQ(tracks[0].label, "kite");
  EXPECT_EQ(tracks[0].views.size(), 3);
  EXPECT_EQ(tracks[0].views[0].descriptor.look.size(), kLookLength);
  EXPECT_LT(scene.picture.cuts, 50);
}

TEST(Namer, DescribesATrackAFewTimesAndFollowsAChangeOfNames) {
  const Parked scene(Kind::drum);
  const SeenTrack known{.views = {{.descriptor = {scene.outline(), std::vector<float>(kLookLength)}}}};
  const SeenTrack twin{.number = 2, .views = known.views};
  ThreadPool pool;
  const auto called = [&](const std::string& name) {
    return std::make_shared<const Recogniser>(std::vector<NamedTracks>{{name, {&known, &twin}}}, pool);
  };
  const Describer describer({});
  Namer namer(describer);
  const auto drum = called("drum");
  for (int time = 0; time < 3600; ++time) {
    Located located = scene.at(time);
    namer.name(located, scene.picture, drum);
    ASSERT_EQ(located.objects.at(0).label, "drum");
  }
  EXPECT_LT(scene.picture.cuts, 12);
  Located located = scene.at(3600);
  namer.name(located, scene.picture, called("ignore"));
  EXPECT_TRUE(located.objects.empty());
}

}  // namespace
}  // namespace stillwatch::discover
