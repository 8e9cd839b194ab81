#include "stillwatch/flow/reference.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "stillwatch/flow/method.h"

namespace stillwatch::flow {
namespace {

struct Plane {
  int width;
  int height;
  std::vector<double> values = std::vector<double>(static_cast<size_t>(width) * height);

  double& at(int x, int y) { return values[static_cast<size_t>(y) * width + x]; }
  double at(int x, int y) const { return values[static_cast<size_t>(y) * width + x]; }

  double between(Between x, Between y) const {
    const int right = std::min(x.first + 1, width - 1);
    const auto along = [&](int row) { return at(x.first, row) * (1.0 - x.fraction) + at(right, row) * x.fraction; };
    return along(y.first) * (1.0 - y.fraction) + along(std::min(y.first + 1, height - 1)) * y.fraction;
  }
};

template <class Value>
Plane plane_of(int width, int height, const Value& value) {
  Plane plane{width, height};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) plane.at(x, y) = value(x, y);
  }
  return plane;
}

int replicated(int position, int size) { return std::clamp(position, 0, size - 1); }

template <auto Border>
Plane filtered(const Plane& plane, const std::vector<float>& across, const std::vector<float>& down) {
  const auto weighted_sum = [](const std::vector<float>& taps, const auto& neighbour) {
    const int radius = static_cast<int>(taps.size()) / 2;
    double sum = 0;
    for (int offset = -radius; offset <= radius; ++offset) sum += taps[offset + radius] * neighbour(offset);
    return sum;
  };
  const Plane columns = plane_of(plane.width, plane.height, [&](int x, int y) {
    return weighted_sum(down, [&](int offset) { return plane.at(x, Border(y + offset, plane.height)); });
  });
  return plane_of(plane.width, plane.height, [&](int x, int y) {
    return weighted_sum(across, [&](int offset) { return columns.at(Border(x + offset, plane.width), y); });
  });
}

Plane resized(const Plane& plane, const LevelShape& shape, double gain = 1) {
  return plane_of(shape.width, shape.height, [&](int x, int y) {
    return gain *
           plane.between(resize_source(x, shape.width, plane.width), resize_source(y, shape.height, plane.height));
  });
}

/// Around each pixel the image is about xx·x² + yy·y² + xy·x·y + bx·x + by·y + c.
struct Expansion {
  Plane bx, by, xx, yy, xy;
};

std::vector<float> both_sides(const std::vector<float>& outwards, float sign) {
  std::vector<float> taps(outwards.rbegin(), outwards.rend() - 1);
  for (float& tap : taps) tap *= sign;
  taps.append_range(outwards);
  return taps;
}

Expansion expand(GreyView frame, const LevelShape& shape, const FitFilters& fit) {
  const Plane full = plane_of(frame.width, frame.height, [&](int x, int y) { return frame.row(y)[x]; });
  const Plane level = resized(filtered<mirrored>(full, shape.blur, shape.blur), shape);
  const std::vector<float> smooth = both_sides(fit.smooth, 1);
  const std::vector<float> slope = both_sides(fit.slope, -1);
  const std::vector<float> curvature = both_sides(fit.curvature, 1);
  return {filtered<replicated>(level, slope, smooth), filtered<replicated>(level, smooth, slope),
          filtered<replicated>(level, curvature, smooth), filtered<replicated>(level, smooth, curvature),
          filtered<replicated>(level, slope, slope)};
}

/// A·d = Δb for one pixel, where A is symmetric.
struct Equation {
  double xx, yy, xy, bx, by;
};

Equation equation_at(const Expansion& before, const Expansion& after, int x, int y, float u, float v) {
  const int width = before.bx.width;
  const int height = before.bx.height;
  const float to_x = x + u;
  const float to_y = y + v;
  const bool inside = to_x >= 0 && to_x < width - 1 && to_y >= 0 && to_y < height - 1;
  const auto moved = [&](const Plane& plane, double outside) {
    const auto split = [](float at) { return Between{static_cast<int>(at), at - std::floor(at)}; };
    return inside ? plane.between(split(to_x), split(to_y)) : outside;
  };
  const auto mean = [&](const Plane& first, const Plane& second) {
    return (first.at(x, y) + moved(second, first.at(x, y))) / 2;
  };
  const double xx = mean(before.xx, after.xx);
  const double yy = mean(before.yy, after.yy);
  const double xy = mean(before.xy, after.xy) / 2;
  const double bx = (before.bx.at(x, y) - moved(after.bx, 0)) / 2 + xx * u + xy * v;
  const double by = (before.by.at(x, y) - moved(after.by, 0)) / 2 + xy * u + yy * v;
  const bool edge = counts_as_edge(x, width) || counts_as_edge(y, height);
  const double weight = edge ? edge_weight(x, width) * edge_weight(y, height) : 1;
  return {xx * weight, yy * weight, xy * weight, bx * weight, by * weight};
}

/// Replaces (u, v) by the least-squares solution of the equations in each pixel's window.
void refine(const Expansion& before, const Expansion& after, int winsize, Plane& u, Plane& v) {
  std::vector<Plane> products(5, Plane{u.width, u.height});
  for (int y = 0; y < u.height; ++y) {
    for (int x = 0; x < u.width; ++x) {
      const Equation e = equation_at(before, after, x, y, u.at(x, y), v.at(x, y));
      products[0].at(x, y) = e.xx * e.xx + e.xy * e.xy;
      products[1].at(x, y) = e.yy * e.yy + e.xy * e.xy;
      products[2].at(x, y) = (e.xx + e.yy) * e.xy;
      products[3].at(x, y) = e.xx * e.bx + e.xy * e.by;
      products[4].at(x, y) = e.xy * e.bx + e.yy * e.by;
    }
  }
  // An even window is a pixel wider than its name, but is still divided by winsize².
  const std::vector<float> box(winsize / 2 * 2 + 1, 1.0F / winsize);
  for (Plane& product : products) product = filtered<replicated>(product, box, box);
  for (size_t i = 0; i < u.values.size(); ++i) {
    const Equation e{products[0].values[i], products[1].values[i], products[2].values[i], products[3].values[i],
                     products[4].values[i]};
    const double determinant = e.xx * e.yy - e.xy * e.xy + kRegulariser;
    u.values[i] = (e.yy * e.bx - e.xy * e.by) / determinant;
    v.values[i] = (e.xx * e.by - e.xy * e.bx) / determinant;
  }
}

}  // namespace

Field reference_flow(GreyView previous, GreyView current, const Options& options) {
  const FitFilters fit = fit_filters(options);
  const std::vector<LevelShape> levels = pyramid_shape(current.width, current.height, options);
  Plane u{1, 1};
  Plane v{1, 1};
  for (const LevelShape& level : std::views::reverse(levels)) {
    u = resized(u, level, 1 / options.pyr_scale);
    v = resized(v, level, 1 / options.pyr_scale);
    const Expansion before = expand(previous, level, fit);
    const Expansion after = expand(current, level, fit);
    for (int i = 0; i < options.iterations; ++i) refine(before, after, options.winsize, u, v);
  }
  return {u.width, u.height, {u.values.begin(), u.values.end()}, {v.values.begin(), v.values.end()}};
}

}  // namespace stillwatch::flow
