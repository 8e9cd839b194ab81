// The Hungarian method, as shortest augmenting paths over the pairs with a positive gain. Boxes overlap few others, so
// each search stays within a small neighbourhood however crowded the frame is.
#include "stillwatch/core/assignment.h"

#include <algorithm>
#include <limits>
#include <queue>
#include <utility>

namespace stillwatch {
namespace {

constexpr double kUnreached = std::numeric_limits<double>::infinity();

struct Edge {
  int column;
  double cost;
};

class Solver {
 public:
  Solver(std::vector<std::vector<Edge>> edges, int columns)
      : edges_(std::move(edges)),
        row_potential_(edges_.size()),
        column_of_(edges_.size(), -1),
        column_potential_(columns),
        row_of_(columns, -1) {}

  void add(int start) {
    std::vector<double> distance(row_of_.size(), kUnreached);
    std::vector<int> reached_from(row_of_.size(), -1);
    std::vector<bool> settled(row_of_.size());
    std::vector<int> passed;
    std::priority_queue<std::pair<double, int>, std::vector<std::pair<double, int>>, std::greater<>> queue;
    const auto relax = [&](int row, double so_far) {
      for (const auto [column, cost] : edges_[row]) {
        const double total = so_far + cost - row_potential_[row] - column_potential_[column];
        if (settled[column] || total >= distance[column]) continue;
        distance[column] = total;
        reached_from[column] = row;
        queue.emplace(total, column);
      }
    };
    relax(start, 0);
    int end = queue.top().second;
    for (; row_of_[end] >= 0; end = queue.top().second) {
      queue.pop();
      if (settled[end]) continue;
      settled[end] = true;
      passed.push_back(end);
      relax(row_of_[end], distance[end]);
    }
    row_potential_[start] += distance[end];
    for (const int column : passed) {
      row_potential_[row_of_[column]] += distance[end] - distance[column];
      column_potential_[column] -= distance[end] - distance[column];
    }
    while (end >= 0) {
      row_of_[end] = reached_from[end];
      end = std::exchange(column_of_[reached_from[end]], end);
    }
  }

  int column_of(int row) const { return column_of_[row]; }

 private:
  std::vector<std::vector<Edge>> edges_;
  std::vector<double> row_potential_;
  std::vector<int> column_of_;
  std::vector<double> column_potential_;
  std::vector<int> row_of_;
};

}  // namespace

std::vector<Match> best_assignment(int rows, int columns, const std::function<double(int, int)>& gain) {
  std::vector<std::vector<Edge>> edges(rows);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      if (const double value = gain(row, column); value > 0) edges[row].push_back({column, -value});
    }
    edges[row].push_back({columns + row, 0});  // A dummy column, for leaving the row unmatched.
  }
  Solver solver(std::move(edges), columns + rows);
  for (int row = 0; row < rows; ++row) solver.add(row);
  std::vector<Match> matches;
  for (int row = 0; row < rows; ++row) {
    if (solver.column_of(row) < columns) matches.push_back({row, solver.column_of(row)});
  }
  return matches;
}

}  // namespace stillwatch
