// The INT8 kernels against plain loops, on every instruction set that this CPU has.
#include "stillwatch/nets/int8/kernels.h"

#include <hwy/targets.h>

#include <random>

#include "nets/fixtures.h"
#include "stillwatch/nets/int8/weights.h"
#include "support.h"

namespace stillwatch::nets::int8 {
namespace {

class Kernels : public testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override {
    hwy::SetSupportedTargetsForTest(GetParam());
    if (!kernels_suit_cpu()) GTEST_SKIP() << "ONNX Runtime's kernels are used here";
  }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  Filters random_filters(const Shape& shape, float mean = 0) {
    Filters filters{"layer", {shape, std::vector<float>(element_count(shape))}, std::vector<float>(shape[0])};
    std::normal_distribution<float> normal(mean);
    for (float& weight : filters.weights.values) weight = normal(random);
    for (float& bias : filters.bias) bias = normal(random);
    return filters;
  }

  std::vector<uint8_t> random_levels(size_t count) {
    std::vector<uint8_t> levels(count);
    for (uint8_t& level : levels) level = random();
    return levels;
  }

  /// Keeps what PackedFilters points to.
  struct Packed {
    explicit Packed(const QuantisedFilters& filters)
        : weights(packed(filters)), scales(filters.scales), bias(filters.bias), sums(filters.sums()) {
      for (auto* values : {&scales, &bias, &sums}) values->resize(padded(filters.outputs, kBlockOutputs));
      view = {weights.data(), scales.data(), bias.data(), filters.outputs, padded(filters.depth, kBlockDepth)};
    }
    std::vector<int8_t> weights;
    std::vector<float> scales, bias, sums;
    PackedFilters view;
  };

  std::mt19937 random{1};
};

int plain_sum(const Convolution& job, std::span<const int8_t> weights, int picture, int row, int column) {
  int sum = 0;
  for (int k = 0; k < std::ssize(weights); ++k) {
    const int y = row * job.stride - job.side / 2 + k / job.channels / job.side;
    const int x = column * job.stride - job.side / 2 + k / job.channels % job.side;
    const bool inside = y >= 0 && y < job.height && x >= 0 && x < job.width;
    const int at = ((picture * job.height + y) * job.width + x) * job.channels + k % job.channels;
    sum += weights[k] * (inside ? job.input[at] : job.zero);
  }
  return sum;
}

TEST_P(Kernels, ConvolveAsPlainLoopsDoAtAwkwardSizes) {
  for (const auto& [height, width, channels, side, stride, outputs] :
       std::vector<std::array<int, 6>>{{9, 11, 3, 7, 2, 64},
                                       {1, 1, 24, 3, 1, 5},
                                       {5, 3, 64, 3, 2, 72},
                                       {4, 7, 40, 1, 1, 130},
                                       {5, 5, 16, 1, 2, 24}}) {
    QuantisedFilters filters = quantise_for_kernels(random_filters({outputs, channels, side, side}), {});
    // Powers of two keep the arithmetic in float exact.
    filters.scales.assign(outputs, 1.0F / 1024);
    filters.bias.assign(outputs, 60);
    const std::vector<uint8_t> input = random_levels(2UL * height * width * channels);
    Convolution job{input.data(), height, width, channels, side, stride, 114};
    const int rows = job.output_side(height);
    const int columns = job.output_side(width);
    const int pixels = 2 * rows * columns;
    const std::vector<uint8_t> residual = random_levels(static_cast<size_t>(pixels) * outputs);
    std::vector<uint8_t> output(residual.size());
    job.residual = stride == 1 ? residual.data() : nullptr;
    job.residual_scale = stride == 1 ? 0.5F : 0;
    job.output = output.data();
    const Packed layer(filters);
    convolve(job, layer.view, 1, pixels - 1);
    convolve(job, layer.view, 0, 1);

    std::vector<uint8_t> expected;
    for (int pixel = 0; pixel < pixels; ++pixel) {
      for (int n = 0; n < outputs; ++n) {
        const int sum = plain_sum(job, filters.row(n), pixel / columns / rows, pixel / columns % rows, pixel % columns);
        const double level = sum / 1024.0 + 60 + job.residual_scale * residual[expected.size()];
        expected.push_back(static_cast<uint8_t>(std::clamp(std::floor(level), 0.0, 255.0)));
      }
    }
    EXPECT_EQ(output, expected) << height << "x" << width << "x" << channels;
  }
}

TEST_P(Kernels, NoInputOverflowsTheNarrowSums) {
  constexpr int channels = 256;
  for (const float mean : {0.0F, 3.0F, -3.0F}) {
    QuantisedFilters filters = quantise_for_kernels(random_filters({kBlockOutputs, channels, 1, 1}, mean), {});
    filters.scales.assign(kBlockOutputs, 1);
    // Pixel n is the worst input for output n: the top level at each weight of one sign, and zero at the others.
    std::vector<uint8_t> input;
    input.reserve(filters.weights.size());
    for (const int8_t weight : filters.weights) input.push_back((mean < 0 ? weight < 0 : weight > 0) ? 255 : 0);
    std::vector<uint8_t> output(static_cast<size_t>(kBlockOutputs) * kBlockOutputs);
    const Convolution job{
        .input = input.data(), .height = 1, .width = kBlockOutputs, .channels = channels, .output = output.data()};
    for (int n = 0; n < kBlockOutputs; ++n) filters.bias[n] = 100.0F - plain_sum(job, filters.row(n), 0, 0, n);
    convolve(job, Packed(filters).view, 0, kBlockOutputs);
    for (int n = 0; n < kBlockOutputs; ++n) ASSERT_EQ(output[n * kBlockOutputs + n], 100) << n;
  }
}

TEST_P(Kernels, DenseRowsKeepTheirOwnRanges) {
  constexpr int rows = 7;
  constexpr int channels = 128;
  constexpr int outputs = 192;
  const Filters filters = random_filters({outputs, channels});
  Tensor input = random_filters({rows, channels}, 1).weights;
  for (int c = 0; c < channels; ++c) {
    input.values[c] *= 1000;
    input.values[channels + c] = 0;
  }
  const Packed layer(quantise_for_kernels(filters, {}));
  Tensor output{{rows, outputs}, std::vector<float>(static_cast<size_t>(rows) * outputs)};
  multiply({input.values.data(), channels, layer.sums.data(), true, output.values.data()}, layer.view, 0, rows);
  for (int r = 0; r < rows; ++r) {
    std::vector<float> expected(outputs);
    for (int n = 0; n < outputs; ++n) {
      const auto weights = filters.weights.row(n);
      expected[n] =
          std::max(std::inner_product(weights.begin(), weights.end(), input.row(r).begin(), filters.bias[n]), 0.0F);
    }
    EXPECT_LT(relative_error({output.row(r).begin(), output.row(r).end()}, expected), 0.015) << r;
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, Kernels, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

TEST(QuantisedWeights, BiasMakesUpForRoundingAtTheMeanInput) {
  std::mt19937 random(2);
  std::normal_distribution<float> normal;
  Filters filters{"layer", {{1, 8, 3, 3}, std::vector<float>(72)}, {0.5F}};
  for (float& weight : filters.weights.values) weight = normal(random);
  const std::vector<float> means{0, 9, 1, 0, 30, 2, 0, 5};
  float exact = filters.bias[0];
  for (int k = 0; k < 72; ++k) exact += filters.weights.values[k] * means[k / 9];

  const QuantisedFilters portable = quantise_for_any_runtime(filters, means);
  const QuantisedFilters fused = quantise_for_kernels(filters, means);
  float from_portable = portable.bias[0];
  float from_fused = fused.bias[0];
  for (int k = 0; k < 72; ++k) {
    EXPECT_LE(std::abs(portable.weights[k]), 63);
    from_portable += portable.weights[k] * portable.scales[0] * means[k / 9];
    from_fused += fused.weights[k] * fused.scales[0] * means[k % 8];
  }
  EXPECT_NEAR(from_portable, exact, 1e-3);
  EXPECT_NEAR(from_fused, exact, 1e-3);
}

}  // namespace
}  // namespace stillwatch::nets::int8
