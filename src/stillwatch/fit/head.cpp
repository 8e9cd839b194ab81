#include "stillwatch/fit/head.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "stillwatch/core/error.h"
#include "stillwatch/fit/eigen_view.h"
#include "stillwatch/fit/random.h"

namespace stillwatch::fit {
namespace {

void choose_scaling(const Matrix& examples, Scaling scaling, Head& head) {
  const double count = std::max(examples.rows(), 1);
  Eigen::ArrayXd mean = Eigen::ArrayXd::Zero(examples.columns());
  Eigen::ArrayXd variance = mean;
  for (int row = 0; row < examples.rows(); ++row) mean += values_of(examples[row]).cast<double>();
  mean /= count;
  for (int row = 0; row < examples.rows(); ++row) variance += (values_of(examples[row]).cast<double>() - mean).square();
  variance /= count;
  if (scaling == Scaling::together) variance.setConstant(variance.sum());

  head.centre.assign(mean.begin(), mean.end());
  // A feature that is constant in training carries no information, and must not be magnified if it varies later.
  for (const double v : variance) head.scale.push_back(v > 1e-10 ? static_cast<float>(1 / std::sqrt(v)) : 0);
}

Matrix load_sized(const TensorFile& file, const std::string& name, int rows, int columns = 0) {
  Matrix matrix = load_matrix(file, name);
  if (matrix.rows() != rows || (columns > 0 && matrix.columns() != columns)) {
    throw Error("{} is damaged: {} has the wrong size", file.path().string(), name);
  }
  return matrix;
}

Matrix columns_of(const Matrix& matrix, int first, int count) {
  Matrix result;
  for (int row = 0; row < matrix.rows(); ++row) result.append(matrix[row].subspan(first, count));
  return result;
}

}  // namespace

void Head::Layer::apply(const Matrix& inputs, Matrix& outputs, bool rectify) const {
  outputs.reset(inputs.rows(), bias.columns());
  for (int row = 0; row < inputs.rows(); ++row) std::ranges::copy(bias[0], outputs[row].begin());
  add_product(inputs, weights, outputs);
  if (rectify) array_of(outputs.padded()) = array_of(outputs.padded()).max(0.0F);
}

Head Head::create(const Matrix& examples, int outputs, const HeadOptions& options) {
  Head head;
  choose_scaling(examples, options.scaling, head);
  Random random(options.seed);
  int inputs = examples.columns();
  for (const int width : options.hidden) {
    // He's initialisation keeps the size of the signal from layer to layer.
    const bool unit_rows = head.layers.empty() && options.scaling == Scaling::together;
    const float range = std::sqrt(6.0F / (unit_rows ? 1 : inputs));
    Layer& layer = head.layers.emplace_back(Layer{{inputs, width}, {1, width}});
    for (int row = 0; row < inputs; ++row) {
      for (float& weight : layer.weights[row]) weight = range * (2 * random.uniform() - 1);
    }
    inputs = width;
  }
  head.layers.push_back({{inputs, outputs}, {1, outputs}});
  return head;
}

Head Head::load(const TensorFile& file, const std::string& name) {
  Head head{file.values(name + ".centre")};
  int inputs = head.inputs();
  head.scale = file.values(name + ".scale", {inputs});
  for (int i = 0; i == 0 || file.has(std::format("{}.{}.bias", name, i)); ++i) {
    Matrix weights = load_sized(file, std::format("{}.{}.weights", name, i), inputs);
    inputs = weights.columns();
    head.layers.push_back({std::move(weights), load_sized(file, std::format("{}.{}.bias", name, i), 1, inputs)});
  }
  return head;
}

void Head::save(TensorFileWriter& file, const std::string& name) const {
  file.add(name + ".centre", centre);
  file.add(name + ".scale", scale);
  for (size_t i = 0; i < layers.size(); ++i) {
    save_matrix(file, std::format("{}.{}.weights", name, i), layers[i].weights);
    save_matrix(file, std::format("{}.{}.bias", name, i), layers[i].bias);
  }
}

void Head::normalise(std::span<const float> features, std::span<float> result) const {
  if (features.size() != centre.size()) {
    throw Error("a model that takes {} features was given {}", centre.size(), features.size());
  }
  array_of(result) = (values_of(features) - values_of(centre)) * values_of(scale);
}

Matrix Head::predict(const Matrix& features) const {
  constexpr int kChunk = 64;  // Rows that pass through all the layers while they are in cache.
  Matrix result(features.rows(), outputs());
  Matrix values;
  Matrix next;
  for (int first = 0; first < features.rows(); first += kChunk) {
    values.reset(std::min(kChunk, features.rows() - first), inputs());
    for (int row = 0; row < values.rows(); ++row) normalise(features[first + row], values[row]);
    for (const Layer& layer : layers) {
      layer.apply(values, next, &layer != &layers.back());
      std::swap(values, next);
    }
    std::ranges::copy(values.padded(), result[first].data());
  }
  return result;
}

std::vector<float> Head::predict(std::span<const float> features) const {
  Matrix row;
  row.append(features);
  row = predict(row);
  return {row[0].begin(), row[0].end()};
}

Head Head::slice(int first_output, int count) const {
  Head result = *this;
  Layer& last = result.layers.back();
  last = {columns_of(last.weights, first_output, count), columns_of(last.bias, first_output, count)};
  return result;
}

}  // namespace stillwatch::fit
