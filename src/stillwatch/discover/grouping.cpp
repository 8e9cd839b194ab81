#include "stillwatch/discover/grouping.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>

#include "stillwatch/core/error.h"
#include "stillwatch/discover/clusters.h"
#include "stillwatch/discover/outline.h"

namespace stillwatch::discover {
namespace {

/// Moves to `rest` the tracks that are alike only in outline: those with another label than the detector agrees on for
/// the group, and people among other things or other things among people.
void remove_other_labels(std::vector<int>& group, std::span<const SeenTrack* const> tracks, std::vector<int>& rest) {
  const auto members =
      group | std::views::transform([&](int track) { return tracks[track]; }) | std::ranges::to<std::vector>();
  const std::optional<std::string> label = agreed_label(members);
  const auto labelled = std::ranges::count_if(members, [](const SeenTrack* track) { return track->label.has_value(); });
  const bool of_people =
      2 * std::ranges::count_if(members, [](const SeenTrack* track) { return track->label == "person"; }) > labelled;
  const auto belongs = [&](int track) {
    const std::optional<std::string>& own = tracks[track]->label;
    return !own || (label ? own == label : (own == "person") == of_people);
  };
  const auto others = std::ranges::stable_partition(group, belongs);
  rest.append_range(others);
  group.erase(others.begin(), others.end());
}

}  // namespace

void GroupingOptions::check() const { require(separation >= 1 && separation <= 4, "`separation` must be from 1 to 4"); }

std::vector<std::vector<int>> group_tracks(std::span<const SeenTrack* const> tracks, const GroupingOptions& options,
                                           ThreadPool& pool, const Progress& progress) {
  options.check();
  fit::Matrix outlines;
  fit::Matrix looks;
  for (const SeenTrack* track : tracks) {
    const Descriptor typical = typical_of(*track);
    outlines.append(typical.outline);
    looks.append(typical.look);
  }
  std::vector<std::vector<int>> groups;
  const auto take = [&](const fit::Matrix& points, std::vector<int>& rows, const ClusterOptions& how) {
    std::ranges::move(take_clusters(points, rows, how, pool, progress), std::back_inserter(groups));
  };
  const auto take_by_outline = [&](std::vector<int>& rows, const ClusterOptions& how) {
    const auto others = std::ranges::stable_partition(rows, [&](int track) { return is_traced(outlines[track]); });
    const std::vector<int> untraced(others.begin(), others.end());
    rows.erase(others.begin(), others.end());
    take(outlines, rows, how);
    rows.append_range(untraced);
  };

  std::vector<int> rest(tracks.size());
  std::ranges::iota(rest, 0);
  ClusterOptions by_outline{
      .separation = options.separation, .resolution = 0.14F, .longest_gap = 0.6F, .widest = 0.35F};
  take_by_outline(rest, by_outline);
  for (std::vector<int>& group : groups) remove_other_labels(group, tracks, rest);

  std::map<std::optional<std::string>, std::vector<int>> by_label;
  for (const int track : rest) by_label[tracks[track]->label].push_back(track);
  for (auto& [label, rows] : by_label) {
    if (!label) {
      // Without a label, two tracks of one outline are enough for a group.
      by_outline.least = 2;
      by_outline.longest_gap = 0.45F;
      take_by_outline(rows, by_outline);
    }
    ClusterOptions by_look{.separation = options.separation, .resolution = 0.3F};
    take(looks, rows, by_look);
    if (label) {
      if (!rows.empty()) groups.push_back(rows);
      continue;
    }
    // So many cannot all be outliers: rough groups are of more use than none.
    by_look.separation = 1.1F;
    if (3 * rows.size() > tracks.size()) take(looks, rows, by_look);
    for (const int track : rows) groups.push_back({track});
  }
  std::ranges::stable_sort(groups, std::greater{}, [&](const std::vector<int>& group) {
    return std::pair(group.size(), tracks[group.front()]->label.has_value());
  });
  return groups;
}

}  // namespace stillwatch::discover
