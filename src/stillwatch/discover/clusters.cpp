#include "stillwatch/discover/clusters.h"

#include <cmath>
#include <numeric>
#include <span>

#include "stillwatch/core/quantile.h"
#include "stillwatch/discover/track.h"
#include "stillwatch/fit/random.h"

namespace stillwatch::discover {
namespace {

using fit::Matrix;
using Rows = std::vector<int>;

constexpr size_t kSample = 3000;
constexpr int kRounds = 3;
/// A point belongs to a cluster if a member is within this many of the cluster's usual gaps.
constexpr float kReach = 2.2F;

Matrix rows_of(const Matrix& points, std::span<const int> rows) {
  Matrix chosen(static_cast<int>(rows.size()), points.columns());
  for (int i = 0; i < chosen.rows(); ++i) std::ranges::copy(points[rows[i]], chosen[i].begin());
  return chosen;
}

float square_of(std::span<const float> point) {
  return std::transform_reduce(point.begin(), point.end(), point.begin(), 0.0F);
}

/// Calls visit(i, squares) with the squared distances from points[rows[i]] to every target, from several threads.
void measure(const Matrix& points, std::span<const int> rows, const Matrix& targets, ThreadPool& pool,
             const Progress& progress, const std::function<void(size_t, std::span<float>)>& visit) {
  constexpr size_t block = 192;
  const Matrix columns = targets.transposed();
  std::vector<float> target_squares(targets.rows());
  for (int i = 0; i < targets.rows(); ++i) target_squares[i] = square_of(targets[i]);
  pool.for_each(static_cast<int>((rows.size() + block - 1) / block), [&](int index) {
    const size_t first = index * block;
    progress("grouping", static_cast<double>(first), static_cast<double>(rows.size()));
    const Matrix queries = rows_of(points, rows.subspan(first, std::min(block, rows.size() - first)));
    Matrix products(queries.rows(), targets.rows());
    fit::add_product(queries, columns, products);
    for (int i = 0; i < queries.rows(); ++i) {
      const float square = square_of(queries[i]);
      const std::span<float> row = products[i];
      for (size_t j = 0; j < row.size(); ++j) row[j] = std::max(square + target_squares[j] - 2 * row[j], 0.0F);
      visit(first + i, row);
    }
  });
}

struct Link {
  float length = 0;
  int from = 0;
  int to = 0;
};

/// Prim's minimum spanning tree, shortest link first, by mutual reachability: no link is shorter than the core distance
/// of either end.
std::vector<Link> spanning_tree(const Matrix& distances, const std::vector<float>& cores) {
  std::vector<Link> outside;
  for (int point = 1; point < distances.rows(); ++point)
    outside.push_back({std::numeric_limits<float>::max(), 0, point});
  std::vector<Link> tree;
  for (int newest = 0; !outside.empty(); newest = tree.back().to) {
    for (Link& link : outside) {
      const float length = std::max({distances[newest][link.to], cores[newest], cores[link.to]});
      if (length < link.length) link = {length, newest, link.to};
    }
    const auto shortest = std::ranges::min_element(outside, {}, &Link::length);
    tree.push_back(*shortest);
    outside.erase(shortest);
  }
  std::ranges::stable_sort(tree, {}, &Link::length);
  return tree;
}

struct Cluster {
  Rows members;
  float usual_gap = 0;
};

/// Single-linkage hierarchy, which keeps the most stable clusters. Stability ("life") is measured in the logarithm of
/// distance, so that a loose cluster counts as much as a tight one.
class Hierarchy {
 public:
  Hierarchy(const Matrix& points, const std::vector<float>& cores, const ClusterOptions& options)
      : points_(points),
        cores_(cores),
        options_(options),
        least_(std::max<size_t>(options.least, std::lround(std::sqrt(cores.size()) / 8))),
        branch_of_(cores.size()) {
    std::ranges::iota(branch_of_, 0);
    for (const int point : branch_of_) branches_.push_back({.members = {point}});
  }

  void join(const Link& link) {
    Branch* large = &branches_[branch_of_[link.from]];
    Branch* small = &branches_[branch_of_[link.to]];
    if (large->members.size() < small->members.size()) std::swap(large, small);
    if (small->members.size() >= least_) {
      end(*large, link.length);
      end(*small, link.length);
      large->best_life += small->best_life;
      std::ranges::move(small->best, std::back_inserter(large->best));
    }
    const bool starts = large->members.size() < least_ || small->members.size() >= least_;
    if (starts) large->log_entries = large->members.size() * std::log(link.length);
    large->log_entries += small->members.size() * std::log(link.length);
    for (const int point : small->members) branch_of_[point] = branch_of_[large->members.front()];
    large->members.append_range(small->members);
    *small = {};
  }

  std::vector<Cluster> finish() {
    std::vector<Cluster> clusters;
    for (Branch& branch : branches_) {
      if (branch.members.size() >= least_ && std::isfinite(options_.longest_gap)) end(branch, options_.longest_gap);
      std::ranges::move(branch.best, std::back_inserter(clusters));
    }
    return clusters;
  }

 private:
  struct Branch {
    Rows members;
    /// The sum, over the members, of the logarithm of the distance at which each came in.
    double log_entries = 0;
    /// The best clusters within it, and the sum of their members' lives.
    std::vector<Cluster> best;
    double best_life = 0;
  };

  void end(Branch& branch, float gap) const {
    const double life = branch.members.size() * std::log(gap) - branch.log_entries;
    if (life < branch.best_life) return;
    std::vector<float> cores;
    for (const int point : branch.members) cores.push_back(cores_[point]);
    const float usual_gap = median(cores);
    if (gap < options_.separation * usual_gap || width_of(branch.members) > options_.widest) return;
    branch.best = {{branch.members, usual_gap}};
    branch.best_life = life;
  }

  float width_of(const Rows& members) const {
    std::vector<float> mean(points_.columns());
    for (const int point : members) {
      for (size_t i = 0; i < mean.size(); ++i) mean[i] += points_[point][i] / members.size();
    }
    std::vector<float> distances;
    for (const int point : members) distances.push_back(distance_between(points_[point], mean));
    return median(distances);
  }

  const Matrix& points_;
  const std::vector<float>& cores_;
  const ClusterOptions& options_;
  size_t least_;
  Rows branch_of_;
  std::vector<Branch> branches_;
};

/// The dense parts of the clusters in a sample.
std::vector<Cluster> seeds_in(const Matrix& points, std::span<const int> sample, const ClusterOptions& options,
                              ThreadPool& pool, const Progress& progress) {
  const Matrix chosen = rows_of(points, sample);
  Matrix distances(chosen.rows(), chosen.rows());
  std::vector<float> cores(sample.size());
  measure(points, sample, chosen, pool, progress, [&](size_t i, std::span<float> squares) {
    std::ranges::transform(squares, distances[i].begin(), [](float square) { return std::sqrt(square); });
    // The point itself is the nearest.
    const auto farthest = squares.begin() + static_cast<ptrdiff_t>(options.least - 1);
    std::ranges::nth_element(squares, farthest);
    cores[i] = std::max({std::sqrt(*farthest), options.resolution, 1e-6F});
  });
  Hierarchy hierarchy(chosen, cores, options);
  for (const Link& link : spanning_tree(distances, cores)) {
    if (link.length <= options.longest_gap) hierarchy.join(link);
  }
  std::vector<Cluster> clusters = hierarchy.finish();
  for (auto& [members, usual_gap] : clusters) {
    std::erase_if(members, [&](int point) { return cores[point] > kReach * usual_gap; });
    for (int& member : members) member = sample[member];
  }
  return clusters;
}

/// For each row, the seed that it is within reach of, or -1.
Rows nearest_seeds(const Matrix& points, const Rows& rows, const std::vector<Cluster>& seeds,
                   const ClusterOptions& options, ThreadPool& pool, const Progress& progress) {
  Rows members;
  Rows seed_of_member;
  for (int seed = 0; seed < std::ssize(seeds); ++seed) {
    members.append_range(seeds[seed].members);
    seed_of_member.resize(members.size(), seed);
  }
  Rows nearest(rows.size());
  measure(points, rows, rows_of(points, members), pool, progress, [&](size_t i, std::span<float> squares) {
    const auto least = std::ranges::min_element(squares);
    const int seed = seed_of_member[least - squares.begin()];
    // A cluster that is only just apart from its surroundings must not swallow them.
    const float reach = (std::isfinite(options.longest_gap) ? kReach : options.separation) * seeds[seed].usual_gap;
    nearest[i] = std::sqrt(*least) <= reach ? seed : -1;
  });
  return nearest;
}

}  // namespace

std::vector<Rows> take_clusters(const Matrix& points, Rows& rows, const ClusterOptions& options, ThreadPool& pool,
                                const Progress& progress) {
  std::vector<Rows> clusters;
  fit::Random random(1);
  for (int round = 0; round < kRounds && rows.size() >= options.least; ++round) {
    Rows sample = rows;
    const bool whole = sample.size() <= kSample;
    if (!whole) {
      random.shuffle(sample);
      sample.resize(kSample);
    }
    const std::vector<Cluster> seeds = seeds_in(points, sample, options, pool, progress);
    if (seeds.empty()) break;
    const Rows nearest = nearest_seeds(points, rows, seeds, options, pool, progress);
    const size_t first = clusters.size();
    clusters.resize(first + seeds.size());
    Rows rest;
    for (size_t i = 0; i < rows.size(); ++i) (nearest[i] < 0 ? rest : clusters[first + nearest[i]]).push_back(rows[i]);
    rows = std::move(rest);
    if (whole) break;
  }
  std::erase_if(clusters, [](const Rows& cluster) { return cluster.empty(); });
  return clusters;
}

}  // namespace stillwatch::discover
