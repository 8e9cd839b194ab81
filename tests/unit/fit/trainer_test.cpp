#include "stillwatch/fit/trainer.h"

#include <hwy/targets.h>

#include <array>
#include <cmath>

#include "stillwatch/fit/minimise.h"
#include "stillwatch/fit/random.h"
#include "support.h"

namespace stillwatch::fit {
namespace {

Matrix random_matrix(int rows, int columns, uint64_t seed) {
  Random random(seed);
  Matrix matrix(rows, columns);
  for (int row = 0; row < rows; ++row) {
    for (float& value : matrix[row]) value = 2 * random.uniform() - 1;
  }
  return matrix;
}

template <class Rule>
std::vector<int> labels_by(const Matrix& points, const Rule& rule) {
  std::vector<int> labels(points.rows());
  for (int row = 0; row < points.rows(); ++row) labels[row] = rule(points[row]) ? 1 : 0;
  return labels;
}

double accuracy(const Head& head, const Matrix& points, const std::vector<int>& labels) {
  const Matrix outputs = head.predict(points);
  double right = 0;
  for (int row = 0; row < points.rows(); ++row) right += arg_max(outputs[row].first(2)) == labels[row] ? 1 : 0;
  return right / points.rows();
}

bool in_odd_quadrant(std::span<const float> point) { return point[0] * point[1] > 0; }

TEST(Product, AgreesWithThePlainSumOnEveryInstructionSet) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const auto [rows, inner, columns] : {std::array{1, 1, 1}, {5, 7, 9}, {4, 33, 16}, {11, 3, 53}}) {
      const Matrix a = random_matrix(rows, inner, 1);
      const Matrix b = random_matrix(inner, columns, 2);
      Matrix sum(rows, columns);
      add_product(a, b, sum);
      add_transposed_product(a.transposed(), b, sum);
      for (int i = 0; i < rows * columns; ++i) {
        float expected = 0;
        for (int k = 0; k < inner; ++k) expected += 2 * a[i / columns][k] * b[k][i % columns];
        ASSERT_NEAR(sum[i / columns][i % columns], expected, 1e-4) << hwy::TargetName(target);
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Minimise, FindsTheBottomOfACurvedValley) {
  std::vector<float> point{-1.2F, 1};
  const auto rosenbrock = [](std::span<const float> p, std::span<float> gradient) {
    const float across = p[1] - p[0] * p[0];
    gradient[0] = 2 * (p[0] - 1) - 40 * p[0] * across;
    gradient[1] = 20 * across;
    return (p[0] - 1) * (p[0] - 1) + 10 * across * across;
  };
  minimise(rosenbrock, point, 200);
  EXPECT_THAT(point, testing::Each(testing::FloatNear(1, 1e-2F)));
}

TEST(Trainer, LinearHeadRecoversTheTrueProbabilities) {
  const Matrix points = random_matrix(4000, 3, 1);
  Random random(2);
  const auto labels = labels_by(points, [&](auto p) { return random.uniform() < 1 / (1 + std::exp(-3 * p[0] - 1)); });
  ThreadPool pool;
  Head head = Head::create(points, 2);
  train(head, points, classification_loss(labels), {.solver = Solver::lbfgs}, pool);
  EXPECT_NEAR(softmax(head.predict(std::vector{0.0F, 0.5F, 0.0F}))[1], 0.731, 0.03);
  EXPECT_NEAR(softmax(head.predict(std::vector{-1.0F, 0.0F, 0.0F}))[1], 0.119, 0.03);

  train(head, points, classification_loss(labels, balanced_weights(labels)), {.solver = Solver::lbfgs}, pool);
  EXPECT_LT(softmax(head.predict(std::vector{0.0F, 0.0F, 0.0F}))[1], 0.64) << "the commoner class loses its lead";
}

TEST(Trainer, HiddenLayersLearnClassesAndNumbersAtOnce) {
  const Matrix points = random_matrix(1500, 2, 1);
  const auto labels = labels_by(points, in_odd_quadrant);
  const Loss loss = [&](int example, std::span<const float> outputs, std::span<float> gradient) {
    const std::array target{std::abs(points[example][0])};
    return softmax_loss(outputs.first(2), labels[example], 1, gradient.first(2)) +
           huber_loss(outputs.subspan(2), target, 0.1F, 1, gradient.subspan(2));
  };
  ThreadPool pool;
  Head head = Head::create(points, 3, {.hidden = {24, 24}});
  train(head, points, loss, {.epochs = 12, .batch = 32, .learning_rate = 0.01F, .dropout = 0.05F}, pool);
  const Matrix unseen = random_matrix(300, 2, 2);
  EXPECT_GT(accuracy(head, unseen, labels_by(unseen, in_odd_quadrant)), 0.95);
  EXPECT_NEAR(head.slice(2, 1).predict(std::vector{-0.6F, 0.3F})[0], 0.6, 0.06);
}

TEST(Trainer, GivesTheSameHeadWithAnyNumberOfThreadsAndAfterSaving) {
  const Matrix points = random_matrix(600, 5, 1);
  const Loss loss = classification_loss(labels_by(points, in_odd_quadrant));
  const auto trained = [&](int threads, uint64_t seed) {
    ThreadPool pool(threads);
    Head head = Head::create(points, 2, {.hidden = {7}});
    train(head, points, loss, {.epochs = 2, .batch = 600, .dropout = 0.5F, .seed = seed}, pool);
    return head;
  };
  const Head head = trained(1, 1);
  EXPECT_TRUE(head == trained(3, 1));
  EXPECT_FALSE(head == trained(1, 2));

  const ScratchFolder folder;
  TensorFileWriter writer({"test head"});
  head.save(writer, "head");
  writer.write(folder / "file");
  EXPECT_TRUE(Head::load(TensorFile(folder / "file"), "head") == head);
}

TEST(Trainer, AFailedFitLeavesTheHeadAlone) {
  const Matrix points = random_matrix(10, 2, 1);
  ThreadPool pool;
  Head head = Head::create(points, 2);
  const Head before = head;
  const Loss broken = [](int, auto, auto gradient) { return gradient[0] = NAN; };
  EXPECT_THAT(error_of([&] { train(head, points, broken, {}, pool); }), testing::HasSubstr("not finite"));
  EXPECT_TRUE(head == before);
}

}  // namespace
}  // namespace stillwatch::fit
