// Each built-in network against the values that its reference implementation gave.
#include <format>
#include <fstream>
#include <iterator>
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
  double tolerance;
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
  for (const Expected& expected : lines) {
    if (expected.size != size) outputs = network.run({{made_up_picture(expected.size).view()}}, kImageNet).at(0);
    size = expected.size;
    const Tensor& output = outputs.at(std::ranges::find(ports, expected.output, &Port::name) - ports.begin());
    ASSERT_EQ(output.values.size(), expected.count) << expected.output;
    std::vector<float> sampled;
    for (size_t i = 0; i < expected.count; i += expected.step) sampled.push_back(output.values[i]);
    EXPECT_LT(relative_error(sampled, expected.values), tried.tolerance) << expected.output << " " << size.width;
  }
}

std::vector<Case> cases() {
  std::vector<Case> all;
  for (const BuiltIn& network : built_in_networks()) {
    all.push_back({std::string(network.name), Precision::fp32, 1e-4});
    all.push_back({std::string(network.name), Precision::fp16, 0.02});
    // MobileNet has few weights, and little to spare for rounding.
    all.push_back({std::string(network.name), Precision::int8, network.name == "mobilenetv3" ? 0.45 : 0.3});
  }
  return all;
}

INSTANTIATE_TEST_SUITE_P(BuiltIn, Reference, testing::ValuesIn(cases()), [](const auto& named) {
  return std::format("{}_{}", named.param.network.substr(0, named.param.network.find('-')),
                     name_of(named.param.precision));
});

}  // namespace
}  // namespace stillwatch::nets
