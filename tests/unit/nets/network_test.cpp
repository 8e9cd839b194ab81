#include "stillwatch/nets/network.h"

#include <format>
#include <future>
#include <set>

#include "nets/fixtures.h"
#include "stillwatch/core/files.h"
#include "stillwatch/nets/calibrator.h"
#include "stillwatch/nets/engine/providers.h"
#include "stillwatch/nets/graph/graph.h"
#include "stillwatch/nets/store/weight_store.h"
#include "support.h"

namespace stillwatch::nets {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::HasSubstr;

const BuiltIn& detr = built_in_named("detr");
const BuiltIn& mobilenet = built_in_named("mobilenetv3");

std::vector<float> last_output(const Network& network, Size size) {
  return network.run({{made_up_picture(size).view()}}, kImageNet).at(0).back().values;
}

TEST(Network, AnswersDoNotDependOnThreads) {
  for (const Precision precision : {Precision::int8, Precision::fp32}) {
    const Network one({&detr}, {.precision = precision});
    const Network many({&detr}, {.precision = precision, .threads = 19});
    const auto run = [&](Size size) { return std::async(std::launch::async, last_output, std::cref(many), size); };
    auto wide = run({352, 96});
    auto tiny = run({32, 32});
    EXPECT_EQ(wide.get(), last_output(one, {352, 96}));
    EXPECT_EQ(tiny.get(), last_output(one, {32, 32}));
  }
}

TEST(Network, ABatchGivesWhatSinglePicturesDo) {
  const OwnedPixels first = made_up_picture({96, 64});
  const OwnedPixels second{first.size, {first.bytes.rbegin(), first.bytes.rend()}};
  for (const char* name : {"detr", "dinov2"}) {
    const OnnxModel model{name, build_onnx({&built_in_named(name)}, Form::fp32, {})};
    const Session session(model, {});
    const Tensor both = session.run(planes_of({{first.view(), second.view()}}, kImageNet)).at(0);
    const Tensor alone = session.run(planes_of({{second.view()}}, kImageNet)).at(0);
    EXPECT_LT(relative_error({both.row(1).begin(), both.row(1).end()}, alone.values), 1e-4) << name;
  }
}

TEST(Network, EveryFormOfInt8AgreesWithFp32) {
  const Recipe recipe{&built_in_named("resnet18"), {"stride16"}};
  const Tensor input = planes_of({{made_up_picture({96, 64}).view()}}, kImageNet);
  const auto run = [&](Form form) {
    return Session({"graph", build_onnx(recipe, form, {})}, {}).run(input).at(0).values;
  };
  const std::vector<float> expected = run(Form::fp32);
  for (const Form form : {Form::int8_standard, Form::int8_symmetric})
    EXPECT_LT(relative_error(run(form), expected), 0.145);  // They measure 0.122 and 0.132.
}

TEST(Network, AUsersEightBitWeightsDoNotSaturate) {
  for (const int layers : {1, 2}) {
    Graph graph("sums of white");
    const auto convert = [&](const std::string& op, const Value& value, float scale, Type type) {
      const uint8_t zero = 0;
      return graph.add(op, {value, graph.scalar(scale), graph.constant(type, {}, std::span(&zero, 1))});
    };
    const Value input = convert("QuantizeLinear", graph.input("x", {1, 3, 8, 8}), 1.0F / 255, Type::u8);
    const std::vector<int8_t> levels(16UL * 3, 127);
    const Value shared_weights = graph.constant(Type::i8, {16, 3, 1, 1}, std::span(levels));
    for (int stride = 1; stride <= layers; ++stride) {
      const Value sum = graph.add("Conv",
                                  {convert("DequantizeLinear", input, 1.0F / 255, Type::u8),
                                   convert("DequantizeLinear", shared_weights, 1.0F / 127, Type::i8)},
                                  {{"strides", Shape(2, stride)}});
      const Value result =
          convert("DequantizeLinear", convert("QuantizeLinear", sum, 0.02F, Type::u8), 0.02F, Type::u8);
      graph.output(std::format("y{}", stride), result, {1, 16, 8 / stride, 8 / stride});
    }
    const Network network({"own", graph.to_onnx()}, {}, {});
    EXPECT_EQ(network.target().precision, Precision::int8);
    const OwnedPixels white{{8, 8}, std::vector<uint8_t>(8UL * 8 * 3, 255)};
    EXPECT_NEAR(network.run({{white.view()}}, {}).at(0).back().values.at(0), 3, 0.03) << layers;
  }
}

/// A models folder of its own, with MobileNet's weights in it.
class OwnFolder : public testing::Test {
 protected:
  void SetUp() override {
    fs::create_directories(weights_path(mobilenet, options).parent_path());
    fs::create_symlink(fs::absolute(fetch_weights(mobilenet, {})), weights_path(mobilenet, options));
    options.progress = [this](std::string_view job, double, double) { builds += job.starts_with("building"); };
  }

  ScratchFolder folder;
  RuntimeOptions options{.models_folder = folder.path()};
  int builds = 0;
};

TEST_F(OwnFolder, AGraphIsBuiltOnceForAllThatChangesIt) {
  Recipe recipe{&mobilenet, {"stride4"}};
  const auto builds_after_loading = [&] {
    const Network first(recipe, options);
    const Network again(recipe, options);
    return builds;
  };
  EXPECT_EQ(builds_after_loading(), 1);
  options.threads = 2;
  EXPECT_EQ(builds_after_loading(), 1);
  recipe.outputs = {"stride8"};
  EXPECT_EQ(builds_after_loading(), 2);
  options.precision = Precision::int8;
  EXPECT_EQ(builds_after_loading(), 3);
  recipe.calibration = built_in_calibration(mobilenet);
  EXPECT_EQ(builds_after_loading(), 3);
  recipe.calibration->ranges.begin()->second.high *= 2;
  EXPECT_EQ(builds_after_loading(), 4);
}

TEST_F(OwnFolder, ADamagedOrUnwritableCacheChangesNoAnswer) {
  const Recipe recipe{&mobilenet, {"stride8"}};
  const std::vector<float> expected = last_output(Network(recipe, options), {64, 64});
  const fs::path graph = *fs::directory_iterator(folder / "graphs");
  fs::resize_file(graph, fs::file_size(graph) / 2);
  EXPECT_EQ(last_output(Network(recipe, options), {64, 64}), expected);
  fs::remove_all(folder / "graphs");
  write_file(folder / "graphs", "a file where the folder should be");
  EXPECT_EQ(last_output(Network(recipe, options), {64, 64}), expected);
  EXPECT_EQ(builds, 3);
}

TEST_F(OwnFolder, CalibrationOnAPictureBringsInt8NearerOnIt) {
  const Size size{96, 96};
  Calibrator calibrator(mobilenet, options);
  calibrator.observe(made_up_picture(size).view());
  write_calibration(calibrator.result(), folder / "own");
  const Recipe calibrated = recipe_named(folder / "own");
  EXPECT_EQ(calibrated.calibration->checksum(), calibrator.result().checksum());

  const std::vector<float> expected = last_output(Network({&mobilenet}, options), size);
  const Network own(calibrated, options);
  EXPECT_EQ(own.target().precision, Precision::int8);
  options.precision = Precision::int8;
  EXPECT_LT(relative_error(last_output(own, size), expected),
            0.8 * relative_error(last_output(Network({&mobilenet}, options), size), expected));
}

TEST(Devices, WhatIsAbsentIsAnErrorAndWhatIsListedAgrees) {
  const std::vector<float> expected = last_output(Network({&mobilenet}, {}), mobilenet.usual_size);
  const double int8_error =
      relative_error(last_output(Network({&mobilenet}, {Precision::int8}), mobilenet.usual_size), expected);
  EXPECT_LT(int8_error, 0.28);  // It measures 0.250.
  const std::vector<Target> listed = available_targets();
  EXPECT_THAT(listed, Contains(Target{Device::cpu, Precision::int8}));
  for (const Device device : {Device::cuda, Device::tensorrt, Device::dla}) {
    for (const Precision precision : {Precision::fp32, Precision::fp16, Precision::int8}) {
      const auto run = [&] { return last_output(Network({&mobilenet}, {precision, device}), mobilenet.usual_size); };
      if (std::ranges::count(listed, Target{device, precision}) == 0) {
        EXPECT_THAT(error_of(run), HasSubstr(std::format(" on {}: ", name_of(device))));
      } else {
        EXPECT_LT(relative_error(run(), expected), precision == Precision::int8 ? 1.25 * int8_error : 0.05)
            << name_of(device);
      }
    }
  }
}

TEST(Devices, EachTensorRtEngineHasItsOwnCache) {
  SessionOptions options{.target = {Device::tensorrt, Precision::fp16}, .engines_folder = "engines", .model_key = "a"};
  std::set<std::string> caches;
  const auto settings = [&](const std::string& platform) {
    auto all = tensorrt_settings(options, platform);
    EXPECT_TRUE(caches.insert(all.at("trt_engine_cache_path")).second);
    return all;
  };
  EXPECT_EQ(settings("Xavier").at("trt_fp16_enable"), "1");
  EXPECT_EQ(settings("Orin").at("trt_dla_enable"), "0");
  options.model_key = "b";
  EXPECT_EQ(settings("Orin").at("trt_int8_enable"), "0");
  options.target.precision = Precision::fp32;
  EXPECT_EQ(settings("Orin").at("trt_fp16_enable"), "0");
  options.target = {Device::dla, Precision::fp16};
  EXPECT_EQ(settings("Orin").at("trt_dla_enable"), "1");
  options.sizes = InputSizes{"x", {1, 3, 32, 32}, {1, 3, 64, 96}, {4, 3, 640, 640}};
  EXPECT_EQ(settings("Orin").at("trt_profile_opt_shapes"), "x:1x3x64x96");
}

}  // namespace
}  // namespace stillwatch::nets
