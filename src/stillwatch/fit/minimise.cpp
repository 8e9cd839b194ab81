#include "stillwatch/fit/minimise.h"

#include <cmath>
#include <deque>
#include <vector>

#include "stillwatch/fit/eigen_view.h"

namespace stillwatch::fit {
namespace {

using Eigen::ArrayXf;

struct Move {
  ArrayXf step;
  ArrayXf gradient_change;
  float curvature;  ///< Their dot product.
};

/// The two-loop recursion of L-BFGS: the gradient times the inverse Hessian that the last steps imply.
ArrayXf uphill_direction(ArrayXf direction, const std::deque<Move>& moves) {
  if (moves.empty()) return direction.matrix().normalized();
  std::vector<float> shares(moves.size());
  for (size_t i = moves.size(); i-- > 0;) {
    shares[i] = (moves[i].step * direction).sum() / moves[i].curvature;
    direction -= shares[i] * moves[i].gradient_change;
  }
  direction *= moves.back().curvature / moves.back().gradient_change.square().sum();
  for (size_t i = 0; i < moves.size(); ++i) {
    direction += (shares[i] - (moves[i].gradient_change * direction).sum() / moves[i].curvature) * moves[i].step;
  }
  return direction;
}

std::span<float> span_of(ArrayXf& array) { return {array.data(), static_cast<size_t>(array.size())}; }

}  // namespace

double minimise(const Objective& objective, std::span<float> point, int iterations, double tolerance) {
  constexpr size_t kRememberedMoves = 6;
  ArrayXf gradient = ArrayXf::Zero(std::ssize(point));
  ArrayXf next_gradient = gradient;
  ArrayXf next_point;
  double value = objective(point, span_of(gradient));
  std::deque<Move> moves;

  for (int settled = 0; iterations > 0 && settled < 2; --iterations) {
    ArrayXf step = -uphill_direction(gradient, moves);
    double next_value = 0;
    for (int halvings = 0;; ++halvings, step /= 2) {
      const double promised = (step * gradient).sum();
      if (halvings == 12 || !(promised < 0)) return value;
      next_point = array_of(point) + step;
      next_value = objective(span_of(next_point), span_of(next_gradient));
      if (next_value <= value + 1e-4 * promised) break;
    }

    Move move{std::move(step), next_gradient - gradient, 0};
    move.curvature = (move.step * move.gradient_change).sum();
    if (move.curvature > 1e-12F) moves.push_back(std::move(move));
    if (moves.size() > kRememberedMoves) moves.pop_front();
    settled = value - next_value <= tolerance * std::abs(value) ? settled + 1 : 0;
    array_of(point) = next_point;
    gradient.swap(next_gradient);
    value = next_value;
  }
  return value;
}

}  // namespace stillwatch::fit
