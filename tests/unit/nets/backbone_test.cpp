#include "stillwatch/nets/backbone.h"

#include "nets/fixtures.h"
#include "stillwatch/nets/graph/graph.h"
#include "support.h"

namespace stillwatch::nets {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

std::array<int, 3> sides_of(const FeatureMap& map) { return {map.channels, map.rows, map.columns}; }

TEST(Backbone, GivesTheMapsThatAreAskedFor) {
  const OwnedPixels picture = made_up_picture({96, 64});
  const Backbone whole({.name = "MobileNetV3-Large"});
  EXPECT_EQ(whole.name(), "mobilenetv3");
  EXPECT_EQ(whole.suitable_size({100, 1}), (Size{96, 32}));
  const Features last = whole.run(picture.view());
  ASSERT_EQ(last.maps.size(), 1);
  EXPECT_THAT(sides_of(last.maps[0]), ElementsAre(960, 2, 3));
  const auto cells = last.maps[0].channel(959);
  EXPECT_FLOAT_EQ(last.pooled.at(959), std::accumulate(cells.begin(), cells.end(), 0.0F) / 6);

  const Backbone cut({.strides = {16, 8}});
  EXPECT_EQ(cut.suitable_size({110, 50}), (Size{112, 48}));
  const Features early = cut.run(picture.view());
  EXPECT_THAT(sides_of(early.maps.at(0)), ElementsAre(112, 4, 6));
  EXPECT_THAT(sides_of(early.maps.at(1)), ElementsAre(40, 8, 12));
  EXPECT_THAT(error_of([] { Backbone({.strides = {5}}); }), HasSubstr("no output stride5"));
  EXPECT_THAT(error_of([] { Backbone({.name = "alexnet"}); }), HasSubstr("nor one of mobilenetv3, resnet18"));
}

TEST(Backbone, ATransformerGivesItsPatchesAndItsClassToken) {
  const Backbone backbone({.name = "dinov2"});
  const Size size = backbone.suitable_size({96, 64});
  EXPECT_EQ(size, (Size{98, 70}));
  const Features features = backbone.run(made_up_picture(size).view());
  ASSERT_EQ(features.maps.size(), 1);
  EXPECT_THAT(sides_of(features.maps[0]), ElementsAre(384, 5, 7));
  EXPECT_EQ(features.pooled.size(), 384);
}

TEST(Backbone, AUsersModelMayGiveAMapOrTokensOrAVector) {
  const auto features_of = [](int output_rank) {
    Graph graph("patch means");
    const Shape patch{16, 16};
    Value x =
        graph.add("AveragePool", {graph.input("x", {1, 3, 32, 48})}, {{"kernel_shape", patch}, {"strides", patch}});
    if (output_rank == 2) x = graph.add("Flatten", {graph.add("GlobalAveragePool", {x})});
    if (output_rank == 3) {
      x = graph.add("Transpose", {graph.add("Reshape", {x, graph.integers({1, 3, 6})})}, {{"perm", Shape{0, 2, 1}}});
      x = graph.add("Concat", {graph.floats({1, 1, 3}, std::vector<float>{7, 8, 9}), x}, {{"axis", 1}});
    }
    std::vector<Side> sides(output_rank);
    for (int i = 0; i < output_rank; ++i) sides[i] = "side" + std::to_string(i);
    graph.output("y", x, sides);
    const Backbone backbone({.name = "own", .onnx = graph.to_onnx()});
    return backbone.run(made_up_picture(backbone.suitable_size({224, 224})).view());
  };
  const Features map = features_of(4);
  EXPECT_THAT(sides_of(map.maps.at(0)), ElementsAre(3, 2, 3));
  const Features tokens = features_of(3);
  EXPECT_EQ(sides_of(tokens.maps.at(0)), sides_of(map.maps[0]));
  EXPECT_EQ(tokens.maps[0].values, map.maps[0].values);
  EXPECT_THAT(tokens.pooled, ElementsAre(7, 8, 9));
  EXPECT_THAT(features_of(2).pooled, Pointwise(FloatNear(1e-5F), map.pooled));
}

}  // namespace
}  // namespace stillwatch::nets
