#include "stillwatch/flow/statistics.h"

#include <algorithm>
#include <cmath>

namespace stillwatch::flow {
namespace {

bool moves(float u, float v) { return std::max(std::abs(u), std::abs(v)) >= kMovingFlow; }

}  // namespace

Statistics statistics_of(const Field& field) {
  Statistics sums;
  for (int y = 0; y < field.height; ++y) {
    const float* u = &field.u[field.index(0, y)];
    const float* v = &field.v[field.index(0, y)];
    float sum_u = 0;
    float sum_v = 0;
    float sum_speed = 0;
    float max_speed = 0;
    int moving = 0;
#pragma omp simd reduction(+ : sum_u, sum_v, sum_speed, moving) reduction(max : max_speed)
    for (int x = 0; x < field.width; ++x) {
      const float speed = std::sqrt(u[x] * u[x] + v[x] * v[x]);
      sum_u += u[x];
      sum_v += v[x];
      sum_speed += speed;
      max_speed = speed > max_speed ? speed : max_speed;
      moving += moves(u[x], v[x]) ? 1 : 0;
    }
    sums = {sums.mean_u + sum_u, sums.mean_v + sum_v, sums.mean_speed + sum_speed,
            std::max<double>(sums.max_speed, max_speed), sums.moving + moving};
  }
  const double count = field.u.size();
  return {sums.mean_u / count, sums.mean_v / count, sums.mean_speed / count, sums.max_speed, sums.moving / count};
}

Agreement agreement_of(const Field& a, const Field& b) {
  Agreement sums;
  for (size_t i = 0; i < a.u.size(); ++i) {
    sums.endpoint_error += std::hypot(a.u[i] - b.u.at(i), a.v[i] - b.v.at(i));
    sums.same_mask += moves(a.u[i], a.v[i]) == moves(b.u[i], b.v[i]) ? 1 : 0;
  }
  return {sums.endpoint_error / a.u.size(), sums.same_mask / a.u.size()};
}

}  // namespace stillwatch::flow
