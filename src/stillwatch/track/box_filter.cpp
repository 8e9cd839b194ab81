#include "stillwatch/track/box_filter.h"

#include <cmath>
#include <ranges>

namespace stillwatch::track {
namespace {

std::array<float, 4> values_of(const Box& box) {
  return {box.centre().x, box.centre().y, std::log(std::max(box.width, 1.0F)), std::log(std::max(box.height, 1.0F))};
}

Box box_of(const std::array<float, 4>& values) {
  return Box::around({values[0], values[1]}, std::exp(values[2]), std::exp(values[3]));
}

}  // namespace

BoxFilter::BoxFilter(const Box& box) {
  place(box);
  axes_[2].rate_variance = axes_[3].rate_variance = 0.05F;  // Things change size far more slowly than they move.
}

Box BoxFilter::box() const { return expected(0); }

Box BoxFilter::expected(float seconds) const {
  std::array<float, 4> values{};
  for (auto&& [value, axis] : std::views::zip(values, axes_)) value = axis.value + axis.rate * seconds;
  return box_of(values);
}

void BoxFilter::diffuse(float seconds, const Parameters& parameters) {
  for (auto&& [i, axis] : std::views::enumerate(axes_)) {
    const float deviation = parameters.acceleration * (i < 2 ? 1 : parameters.growth_share);
    axis.rate_variance += deviation * deviation * seconds;
  }
}

void BoxFilter::advance(float seconds) {
  for (Axis& axis : axes_) {
    axis.value += axis.rate * seconds;
    axis.value_variance += seconds * (2 * axis.covariance + seconds * axis.rate_variance);
    axis.covariance += seconds * axis.rate_variance;
  }
}

void BoxFilter::coast(float seconds, const Parameters& parameters) {
  diffuse(seconds, parameters);
  axes_[2].rate = axes_[3].rate = 0;  // Growth that nothing measures would soon be absurd.
  advance(seconds);
}

void BoxFilter::step(const Box& from, const Box& to, float seconds, float noise, const Parameters& parameters) {
  diffuse(seconds, parameters);
  const float variance = std::pow(noise / seconds, 2.0F);
  for (auto&& [axis, before, after] : std::views::zip(axes_, values_of(from), values_of(to))) {
    const float gain = axis.rate_variance / (axis.rate_variance + variance);
    axis.rate += gain * ((after - before) / seconds - axis.rate);
    axis.covariance *= 1 - gain;
    axis.rate_variance *= 1 - gain;
  }
  advance(seconds);
}

void BoxFilter::correct(const Box& measured, float noise) {
  for (auto&& [axis, value] : std::views::zip(axes_, values_of(measured))) {
    const float total = axis.value_variance + noise * noise;
    const float innovation = value - axis.value;
    axis.value += axis.value_variance / total * innovation;
    axis.rate += axis.covariance / total * innovation;
    axis.rate_variance -= axis.covariance * axis.covariance / total;
    axis.covariance *= noise * noise / total;
    axis.value_variance *= noise * noise / total;
  }
}

void BoxFilter::place(const Box& box) {
  for (auto&& [axis, value] : std::views::zip(axes_, values_of(box))) axis.value = value;
}

void BoxFilter::stop() {
  for (Axis& axis : axes_) axis.rate = axis.covariance = 0;
}

}  // namespace stillwatch::track
