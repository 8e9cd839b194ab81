// Each built-in network against the values that its reference implementation gave.
#include <format>
#include <fstream>
#include <iterator>
#include <map>
#include <ranges>
#include <sstream>

#include "nets/fixtures.h"
#include "stillwatch/nets/network.h"
#include "stillwatch/nets/store/weight_store.h"
#include "support.h"

namespace stillwatch::nets {
namespace {

struct Expected {
  std::string output;
  Size size;
  size_t count = 0;
  size_t step = 0;
  std::vector<float> values;
};

std::vector<Expected> read_expected(const std::string& network) {
  std::ifstream file(std::format("{}/unit/nets/expected/{}.txt", STILLWATCH_TESTS_DIR, network));
  std::vector<Expected> lines;
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    Expected& expected = lines.emplace_back();
    words >> expected.output >> expected.size.width >> expected.size.height >> expected.count >> expected.step;
    expected.values.assign(std::istream_iterator<float>(words), {});
  }
  return lines;
}

struct Case {
  std::string network;
  Precision precision;

  /// For that line of the expected values.
  double tolerance(size_t line) const {
    // As measured with AVX2. MobileNet has few weights, and little to spare for rounding.
    static const std::map<std::string, std::vector<double>> int8_errors = {
        {"detr-resnet-50", {0.067, 0.198, 0.135, 0.086}}, {"dinov2", {0.125, 0.115}},
        {"mobilenetv3", {0, 0.053, 0.243, 0.329}},        {"resnet18", {0.067, 0.159, 0.164, 0.175}},
        {"resnet50", {0, 0.054, 0.110, 0.173}},           {"vgg16", {0.086, 0.125, 0.163, 0.197}}};
    // Processors round the float layers differently, and DETR's attention magnifies that.
    const double margin = network.starts_with("detr") ? 1.3 : 1.12;
    if (precision == Precision::int8) return std::max(margin * int8_errors.at(network).at(line), 1e-4);
    return precision == Precision::fp16 ? 0.02 : 1e-4;
  }
};

class Reference : public testing::TestWithParam<Case> {};

TEST_P(Reference, Agrees) {
  const Case& tried = GetParam();
  const BuiltIn& built_in = *find_built_in(tried.network);
  if (!built_in.by_default && !has_weights(built_in, {})) GTEST_SKIP() << "run `stillwatch models fetch --all` first";
  const Network network({&built_in}, {.precision = tried.precision});
  EXPECT_EQ(network.target().precision, tried.precision);
  const std::vector<Port>& ports = network.session().outputs();
  const std::vector<Expected> lines = read_expected(tried.network);
  ASSERT_GE(lines.size(), ports.size());

  Size size;
  std::vector<Tensor> outputs;
  for (const auto& [line, expected] : std::views::enumerate(lines)) {
    if (expected.size != size) outputs = network.run({{made_up_picture(expected.size).view()}}, kImageNet).at(0);
    size = expected.size;
    const Tensor& output = outputs.at(std::ranges::find(ports, expected.output, &Port::name) - ports.begin());
    ASSERT_EQ(output.values.size(), expected.count) << expected.output;
    std::vector<float> sampled;
    for (size_t i = 0; i < expected.count; i += expected.step) sampled.push_back(output.values[i]);
    EXPECT_LT(relative_error(sampled, expected.values), tried.tolerance(line)) << expected.output << " " << size.width;
  }
}

std::vector<Case> cases() {
  std::vector<Case> all;
  for (const BuiltIn& network : built_in_networks()) {
    for (const Precision precision : {Precision::fp32, Precision::fp16, Precision::int8})
      all.push_back({std::string(network.name), precision});
  }
  return all;
}

INSTANTIATE_TEST_SUITE_P(BuiltIn, Reference, testing::ValuesIn(cases()), [](const auto& named) {
  return std::format("{}_{}", named.param.network.substr(0, named.param.network.find('-')),
                     name_of(named.param.precision));
});

}  // namespace
}  // namespace stillwatch::nets
