// Users' ONNX detectors, as tiny generated models with the inputs and outputs of each family.
#include <format>
#include <opencv2/core.hpp>

#include "stillwatch/core/files.h"
#include "stillwatch/detect/detector.h"
#include "stillwatch/detect/labels.h"
#include "stillwatch/nets/graph/graph.h"
#include "stillwatch/nets/tensor.h"
#include "support.h"

namespace stillwatch::detect {
namespace {

using nets::Tensor;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr int kSide = 128;
constexpr int kCells = 16 * 16 + 8 * 8 + 4 * 4;
constexpr int kCar = 2;

/// An output whose rows are all `fill`, but for a few.
Tensor table(const Shape& shape, const std::map<int, std::map<int, float>>& rows, float fill = 0) {
  Tensor tensor{shape, std::vector<float>(element_count(shape), fill)};
  for (const auto& [row, columns] : rows) {
    for (const auto& [column, value] : columns) tensor.values.at(row * shape.back() + column) = value;
  }
  return tensor;
}

/// Gives fixed outputs if its input has the expected values at some places, and zeros otherwise.
struct TinyModel {
  std::vector<Tensor> outputs;
  /// Values of the first plane, by row; all are in the middle column.
  std::map<int, float> expects;
  std::vector<nets::Side> input{1, 3, kSide, kSide};
  nets::Type type = nets::Type::f32;
  std::map<std::string, std::string> metadata;

  std::string onnx() const {
    nets::Graph graph("tiny");
    const nets::Value pixels = graph.cast(graph.input("images", input, type), nets::Type::f32);
    nets::Value fed_right = graph.scalar(1);
    for (const auto& [row, value] : expects) {
      const nets::Value seen = graph.add(
          "Slice", {pixels, graph.integers({0, 0, row, kSide / 2}), graph.integers({1, 1, row + 1, kSide / 2 + 1})});
      const nets::Value error =
          graph.add("Abs", {graph.add("Sub", {graph.add("Squeeze", {seen}), graph.scalar(value)})});
      const nets::Value close = graph.cast(graph.add("Less", {error, graph.scalar(0.01F)}), nets::Type::f32);
      fed_right = graph.add("Mul", {fed_right, close});
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
      const nets::Value values = graph.cast(graph.floats(outputs[i].shape, outputs[i].values, type), nets::Type::f32);
      const std::vector<int> sides(outputs[i].shape.begin(), outputs[i].shape.end());
      graph.output(std::format("output{}", i), graph.cast(graph.add("Mul", {values, fed_right}), type),
                   {sides.begin(), sides.end()}, type);
    }
    for (const auto& [key, value] : metadata) graph.set_metadata(key, value);
    return graph.to_onnx();
  }
};

// The picture is twice as wide as the input and as high, so it is halved. Each model finds a car at (64, 32, 64, 32).
const cv::Mat picture(kSide, 2 * kSide, CV_8UC3, cv::Scalar(204, 102, 51));
const std::map<int, float> stretched{{2, 0.8F}, {125, 0.8F}};
const std::map<int, float> padded_around{{30, 114.0F / 255}, {33, 0.8F}, {94, 0.8F}, {97, 114.0F / 255}};

TinyModel yolov4() {
  const std::map<int, float> box{{0, 0.25F}, {1, 0.25F}, {2, 0.5F}, {3, 0.5F}};
  return {{table({1, 3 * kCells, 1, 4}, {{7, box}, {8, box}}),
           table({1, 3 * kCells, 80}, {{7, {{kCar, 0.9F}}}, {8, {{kCar, 0.8F}}}})},
          stretched};
}

TinyModel yolov5(int classes = 80) {
  const auto row = [&](float objectness) {
    return std::map<int, float>{{0, 48}, {1, 56}, {2, 32}, {3, 16}, {4, objectness}, {5 + kCar % classes, 0.9375F}};
  };
  return {{table({1, 3 * kCells, 5 + classes}, {{7, row(0.96F)}, {8, row(0.9F)}})}, padded_around};
}

TinyModel yolov8(int classes = 80) {
  const auto twice = [](float value) { return std::map<int, float>{{7, value}, {8, value}}; };
  return {{table({1, 4 + classes, kCells},
                 {{0, twice(48)}, {1, twice(56)}, {2, twice(32)}, {3, twice(16)}, {4 + kCar, {{7, 0.8F}, {8, 0.9F}}}})},
          padded_around};
}

TinyModel yolov10() {
  return {{table({1, 300, 6}, {{0, {{0, 32}, {1, 48}, {2, 64}, {3, 64}, {4, 0.9F}, {5, kCar}}}})}, padded_around};
}

TinyModel yolox() {
  const int cell = 16 * 16 + 1 * 8 + 2;  // Row 1 and column 2 of the grid with stride 16.
  return {{table({1, kCells, 85}, {{cell, {{0, 1}, {1, 0.5F}, {2, std::log(2.0F)}, {4, 0.96F}, {5 + kCar, 0.9375F}}}})},
          {{2, 51}, {62, 51}, {65, 114}}};
}

const std::map<int, float> normalised_box{{0, 0.375F}, {1, 0.375F}, {2, 0.25F}, {3, 0.25F}};

TinyModel rt_detr() {
  return {{table({1, 300, 80}, {{7, {{kCar, std::log(9.0F)}}}}, -9), table({1, 300, 4}, {{7, normalised_box}})},
          stretched};
}

TinyModel detr() {
  return {{table({1, 100, 92}, {{7, {{3, std::log(9.0F)}, {91, 0}}}, {8, {{91, 9}}}}, -20),
           table({1, 100, 4}, {{7, normalised_box}, {8, normalised_box}})},
          {{2, (0.8F - 0.485F) / 0.229F}, {125, (0.8F - 0.485F) / 0.229F}}};
}

class DetectorFile : public testing::Test {
 protected:
  std::shared_ptr<const Detector> load(const TinyModel& model, DetectorOptions options = {}) {
    options.name = folder / "model.onnx";
    write_file(options.name, model.onnx());
    return load_detector(options);
  }

  static void expect_the_car(const std::vector<Object>& found, const std::string& label = "car") {
    ASSERT_EQ(found.size(), 1);
    EXPECT_EQ(found[0].label, label);
    EXPECT_NEAR(found[0].score, 0.9, 1e-3);
    EXPECT_GT(iou(found[0].box, {64, 32, 64, 32}), 0.995);
  }

  ScratchFolder folder;
};

TEST_F(DetectorFile, EachFamilyIsRecognisedFedAndRead) {
  for (const auto& [family, make] :
       std::map<std::string, std::function<TinyModel()>>{{"yolov4", yolov4},
                                                         {"yolov7", [] { return yolov5(); }},
                                                         {"yolo11", [] { return yolov8(); }},
                                                         {"yolo26", yolov10},
                                                         {"yolox", yolox},
                                                         {"d-fine", rt_detr},
                                                         {"detr", detr}}) {
    SCOPED_TRACE(family);
    TinyModel model = make();
    const auto detector = load(model);
    EXPECT_EQ(detector->fixed_size(), (Size{kSide, kSide}));
    EXPECT_EQ(detector->precision(), nets::Precision::fp32);
    expect_the_car(detector->detect(picture, detector->usual_threshold()));
    EXPECT_TRUE(detector->detect(picture, 0.95F).empty());
    expect_the_car(load(model, {.family = family})->detect(picture, 0.5F));

    model.type = nets::Type::f16;
    const auto half = load(model);
    EXPECT_EQ(half->precision(), nets::Precision::fp16);
    expect_the_car(half->detect(picture, 0.5F));
  }
}

TEST_F(DetectorFile, AOneClassYolov5IsNotTakenForYolov10) {
  expect_the_car(load(yolov5(1))->detect(picture, 0.5F), "class 0");
}

TEST_F(DetectorFile, RefusesToGuess) {
  TinyModel unknown_grid = yolov5();
  unknown_grid.outputs[0].shape[1] = 100;
  unknown_grid.outputs[0].values.resize(100UL * 85);
  EXPECT_THAT(error_of([&] { load(unknown_grid); }), HasSubstr("[1, 100, 85]: say one of yolov4, yolov5"));
  expect_the_car(load(unknown_grid, {.family = "yolov5"})->detect(picture, 0.5F));

  const TinyModel decoded_with_one_anchor{{table({1, kCells, 85}, {}, 100)}};
  EXPECT_THAT(error_of([&] { load(decoded_with_one_anchor); }), HasSubstr("cannot tell"));
  const TinyModel six_columns{.outputs = {table({1, 3 * 84, 6}, {})}, .input = {1, 3, 64, 64}};
  EXPECT_THAT(error_of([&] { load(six_columns); }), HasSubstr("say yolov5 or yolov10"));
  EXPECT_THAT(error_of([&] { load(yolov8(), {.family = "detr"}); }), HasSubstr("are not those of detr"));
  EXPECT_THROW(load(yolov8(), {.family = "yolov99"}), UsageError);

  TinyModel pose = yolov8(52);
  pose.metadata["task"] = "pose";
  EXPECT_THAT(error_of([&] { load(pose); }), HasSubstr("task 'pose'"));
}

TEST_F(DetectorFile, NamesComeFromAFileOrMetadata) {
  TinyModel model = yolov8(3);
  expect_the_car(load(model)->detect(picture, 0.5F), "class 2");
  model.metadata["names"] = "{0: 'fox', 1: 'tug', 2: \"pilot's cart\"}";
  expect_the_car(load(model)->detect(picture, 0.5F), "pilot's cart");
  write_file(folder / "names", "\xEF\xBB\xBFone\r\ntwo\r\n fuel truck \r\n\r\n");
  expect_the_car(load(model, {.labels = folder / "names"})->detect(picture, 0.5F), "fuel truck");
  EXPECT_THAT(error_of([&] { load(yolov8(), {.labels = folder / "names"}); }), HasSubstr("80 classes, but"));
}

TEST_F(DetectorFile, APrecisionThatTheFileLacksIsAnError) {
  EXPECT_THAT(error_of([&] { load(yolov8(), {.runtime = {.precision = nets::Precision::int8}}); }),
              HasSubstr("exported in fp32"));
}

TEST_F(DetectorFile, AFixedBatchIsFilled) {
  TinyModel model = yolov10();
  model.input[0] = 2;
  Tensor& output = model.outputs[0];
  output.shape[0] = 2;
  output.values.resize(2 * output.values.size());
  const auto found = load(model)->detect_each(std::vector(3, picture), 0.5F);
  ASSERT_EQ(found.size(), 3);
  expect_the_car(found[0]);
  EXPECT_TRUE(found[1].empty());
  expect_the_car(found[2]);
}

TEST_F(DetectorFile, WhatIsNoDetectorIsNamed) {
  const std::string path = folder / "broken.onnx";
  const std::string whole = yolov8().onnx();
  for (const std::string& bytes : {std::string("some text"), whole.substr(0, whole.size() / 2)}) {
    write_file(path, bytes);
    EXPECT_THAT(error_of([&] { load_detector({path}); }), HasSubstr(path + ": it is not an ONNX model"));
  }
  write_file(path, "");
  EXPECT_THAT(error_of([&] { load_detector({path}); }), HasSubstr(path + ": it is empty"));
  EXPECT_THAT(error_of([&] { load_detector({"yolo"}); }), HasSubstr("neither a file nor one of detr-resnet-50"));
  TinyModel channels_last = yolov8();
  channels_last.input = {1, kSide, kSide, 3};
  channels_last.expects.clear();
  EXPECT_THAT(error_of([&] { load(channels_last); }), HasSubstr("not batch, 3, height, width"));
  EXPECT_EQ(load_detector({"none"}), nullptr);
}

TEST(Labels, AreParsedAsExportersWriteThem) {
  EXPECT_THAT(parse_labels(R"({0: 'a: 1', 2: 'it\'s "x"'})"), ElementsAre("a: 1", "class 1", "it's \"x\""));
  EXPECT_THAT(parse_labels(R"({"1": "caf\u00e9", "0": "7"})"), ElementsAre("7", "café"));
  EXPECT_THAT(parse_labels("['a', 'b']"), ElementsAre("a", "b"));
  EXPECT_TRUE(parse_labels("{999999999: 'a'}").empty());
  EXPECT_EQ(usual_labels(80).size(), 80);
  EXPECT_EQ(usual_labels(80)[79], "toothbrush");
  EXPECT_EQ(usual_labels(91)[13], "stop sign");
}

TEST(Labels, AListMayGiveEachNameItsId) {
  const ScratchFolder folder;
  const auto read = [&](const std::string& text) {
    write_file(folder / "labels.txt", text);
    return read_labels(folder / "labels.txt");
  };
  for (const char* text : {"0  car\n2  fire engine\n", "0: car\r\n2: fire engine", "0\tcar\n2\tfire engine\n"}) {
    EXPECT_THAT(read(text), ElementsAre("car", "class 1", "fire engine"));
  }
  EXPECT_THAT(read("1 euro\n2 euros\n"), ElementsAre("1 euro", "2 euros"));
  EXPECT_THAT(read("0\n1\n"), ElementsAre("0", "1"));
}

}  // namespace
}  // namespace stillwatch::detect
