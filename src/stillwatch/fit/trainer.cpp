#include "stillwatch/fit/trainer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "stillwatch/core/error.h"
#include "stillwatch/fit/eigen_view.h"
#include "stillwatch/fit/minimise.h"
#include "stillwatch/fit/random.h"

namespace stillwatch::fit {
namespace {

using Layers = std::vector<Head::Layer>;
constexpr int kChunkRows = 64;  // Rows that go through both passes while they are in cache.

/// Calls visit(matrix, offset) for the weights and the bias of each layer, as if they lay end to end. Returns their
/// size.
template <class SomeLayers, class Visit>
size_t for_each_block(SomeLayers& layers, const Visit& visit) {
  size_t offset = 0;
  for (auto& layer : layers) {
    for (auto* matrix : {&layer.weights, &layer.bias}) {
      visit(matrix->padded(), offset);
      offset += matrix->padded().size();
    }
  }
  return offset;
}

std::vector<float> flattened(const Layers& layers) {
  std::vector<float> values;
  for_each_block(layers, [&](auto block, size_t) { values.append_range(block); });
  return values;
}

void unflatten(std::span<const float> values, Layers& layers) {
  for_each_block(layers, [&](auto block, size_t at) { std::copy_n(values.data() + at, block.size(), block.data()); });
}

void drop_out(Matrix& units, float share, Random& random) {
  const float gain = 1 / (1 - share);
  for (float& unit : units.padded()) unit *= static_cast<float>(random.uniform() >= share) * gain;
}

/// Finds the mean loss of a set of examples, and its gradient by back-propagation.
class Backpropagation {
 public:
  Backpropagation(Head& head, const Matrix& features, const Loss& loss, const TrainOptions& options, ThreadPool& pool)
      : head_(head),
        features_(features),
        loss_(loss),
        weight_decay_(options.weight_decay),
        dropout_(options.solver == Solver::adam ? options.dropout : 0),
        pool_(pool),
        transposed_(head.layers.size()) {}

  /// Leaves `parameters` in the head.
  double evaluate(std::span<const float> parameters, std::span<const int> examples, uint64_t seed,
                  std::span<float> gradient) {
    unflatten(parameters, head_.layers);
    for (size_t i = 1; i < head_.layers.size(); ++i) transposed_[i] = head_.layers[i].weights.transposed();

    // The split depends on the examples alone, so that sums round alike with any number of threads.
    const size_t count = std::clamp<size_t>(examples.size() / (2 * kChunkRows), 1, shards_.size());
    pool_.for_each(static_cast<int>(count), [&](int i) {
      const size_t first = examples.size() * i / count;
      run(shards_[i], examples.subspan(first, examples.size() * (i + 1) / count - first), Random(seed + i));
    });

    double loss = 0;
    const float share = 1.0F / examples.size();
    array_of(gradient).setZero();
    for (const Shard& shard : std::span(shards_).first(count)) {
      loss += share * shard.loss;
      for_each_block(shard.gradient, [&](auto block, size_t at) {
        array_of(gradient.subspan(at, block.size())) += share * values_of(block);
      });
    }
    return loss + add_weight_decay(gradient);
  }

 private:
  struct Shard {
    double loss = 0;
    Layers gradient;
    std::vector<Matrix> values;  ///< The input of each layer, and the output of the last.
    Matrix slopes;               ///< The loss's gradient by the outputs of the current layer.
    Matrix earlier_slopes;
  };

  void run(Shard& shard, std::span<const int> examples, Random random) const {
    shard.loss = 0;
    shard.values.resize(head_.layers.size() + 1);
    if (shard.gradient.empty()) shard.gradient = head_.layers;
    for_each_block(shard.gradient, [](auto block, size_t) { array_of(block).setZero(); });
    for (size_t first = 0; first < examples.size(); first += kChunkRows) {
      forward(shard, examples.subspan(first, std::min<size_t>(kChunkRows, examples.size() - first)), random);
      backward(shard);
    }
  }

  void forward(Shard& shard, std::span<const int> examples, Random& random) const {
    const int rows = static_cast<int>(examples.size());
    Matrix& inputs = shard.values.front();
    if (inputs.rows() != rows) inputs.reset(rows, head_.inputs());
    for (int row = 0; row < rows; ++row) head_.normalise(features_[examples[row]], inputs[row]);
    for (size_t i = 0; i < head_.layers.size(); ++i) {
      const bool hidden = i + 1 < head_.layers.size();
      head_.layers[i].apply(shard.values[i], shard.values[i + 1], hidden);
      if (hidden && dropout_ > 0) drop_out(shard.values[i + 1], dropout_, random);
    }
    shard.slopes.reset(rows, head_.outputs());
    for (int row = 0; row < rows; ++row)
      shard.loss += loss_(examples[row], shard.values.back()[row], shard.slopes[row]);
  }

  void backward(Shard& shard) const {
    for (size_t i = head_.layers.size(); i-- > 0;) {
      const Matrix& inputs = shard.values[i];
      add_transposed_product(inputs, shard.slopes, shard.gradient[i].weights);
      for (int row = 0; row < inputs.rows(); ++row) array_of(shard.gradient[i].bias[0]) += array_of(shard.slopes[row]);
      if (i == 0) break;
      shard.earlier_slopes.reset(inputs.rows(), inputs.columns());
      add_product(shard.slopes, transposed_[i], shard.earlier_slopes);
      // No gradient passes a unit that the ReLU or dropout zeroed. Written without a branch, which would be
      // mispredicted.
      array_of(shard.earlier_slopes.padded()) *= (values_of(inputs.padded()) * 1e20F).min(1 / (1 - dropout_));
      std::swap(shard.slopes, shard.earlier_slopes);
    }
  }

  double add_weight_decay(std::span<float> gradient) const {
    double squares = 0;
    for (const Head::Layer& layer : head_.layers) {
      const auto weights = values_of(layer.weights.padded());
      squares += weights.square().sum();
      array_of(gradient.first(weights.size())) += weight_decay_ * weights;
      gradient = gradient.subspan(weights.size() + layer.bias.padded().size());
    }
    return weight_decay_ * squares / 2;
  }

  Head& head_;
  const Matrix& features_;
  const Loss& loss_;
  float weight_decay_;
  float dropout_;
  ThreadPool& pool_;
  std::vector<Matrix> transposed_;
  std::array<Shard, 4> shards_;
};

double run_adam(Backpropagation& problem, std::vector<float>& parameters, std::vector<int> order,
                const TrainOptions& options) {
  std::vector<float> gradient(parameters.size());
  Eigen::ArrayXf mean = values_of(gradient);
  Eigen::ArrayXf mean_square = mean;
  const size_t batches = (order.size() + options.batch - 1) / options.batch;
  const double steps = static_cast<double>(batches) * options.epochs;
  Random random(options.seed);
  double step = 0;
  double loss = 0;
  for (int epoch = 0; epoch < options.epochs; ++epoch) {
    random.shuffle(order);
    loss = 0;
    for (size_t batch = 0; batch < batches; ++batch) {
      options.progress("Fitting", step++, steps);
      const size_t first = order.size() * batch / batches;
      const auto examples = std::span(order).subspan(first, order.size() * (batch + 1) / batches - first);
      loss += problem.evaluate(parameters, examples, random.next(), gradient) / batches;

      const double schedule = std::min(20 * step / steps, 1 - (step - 1) / steps);
      const double unbias = std::sqrt(1 - std::pow(0.99, step)) / (1 - std::pow(0.9, step));
      const auto rate = static_cast<float>(options.learning_rate * schedule * unbias);
      // Rounding what is tiny to zero keeps dead units from decaying into denormal numbers, which are slow.
      mean = (0.9F * mean + 0.1F * values_of(gradient) + 1e-10F) - 1e-10F;
      mean_square = 0.99F * mean_square + 0.01F * values_of(gradient).square() + 1e-18F;
      array_of(parameters) -= rate * mean * mean_square.rsqrt();
    }
  }
  return loss;
}

}  // namespace

void TrainOptions::check() const {
  require(epochs > 0 && batch > 0, "training needs at least one epoch, and one example in a batch");
  require(weight_decay >= 0 && learning_rate > 0, "the weight decay cannot be negative, nor the learning rate zero");
  require(dropout >= 0 && dropout < 1, "dropout must be at least 0 and under 1, not {}", dropout);
}

double train(Head& head, const Matrix& features, const Loss& loss, const TrainOptions& options, ThreadPool& pool) {
  options.check();
  if (features.rows() == 0) return 0;
  std::vector<int> examples(features.rows());
  std::ranges::iota(examples, 0);
  std::vector<float> parameters = flattened(head.layers);
  Head draft = head;  // An interrupted or failed fit leaves the head as it was.
  Backpropagation problem(draft, features, loss, options, pool);

  int passes = 0;
  const Objective whole_pass = [&](std::span<const float> point, std::span<float> gradient) {
    options.progress("Fitting", std::min(passes++, options.epochs), options.epochs);
    return problem.evaluate(point, examples, 0, gradient);
  };
  const double result = options.solver == Solver::adam ? run_adam(problem, parameters, examples, options)
                                                       : minimise(whole_pass, parameters, options.epochs, 1e-3);
  if (!std::isfinite(result)) throw Error("training failed: the features or the loss are not finite numbers");
  unflatten(parameters, head.layers);
  return result;
}

}  // namespace stillwatch::fit
