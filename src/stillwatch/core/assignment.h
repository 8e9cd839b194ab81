#pragma once

#include <functional>
#include <vector>

namespace stillwatch {

struct Match {
  int row;
  int column;
};

/// Linear assignment by the Hungarian algorithm: pairs rows with columns, each at most once, for the largest total
/// gain. A pair whose gain is not positive is never made.
std::vector<Match> best_assignment(int rows, int columns, const std::function<double(int row, int column)>& gain);

}  // namespace stillwatch
