#include "stillwatch/fit/folds.h"

#include <map>
#include <ranges>

namespace stillwatch::fit {

std::vector<int> assign_folds(std::span<const int> labels, std::span<const int> groups, int count) {
  std::map<int, int> fold_of_group;
  std::map<int, std::vector<int>> groups_of_label;  // A group counts towards the class of its first example.
  for (size_t i = 0; i < groups.size(); ++i) {
    if (fold_of_group.emplace(groups[i], 0).second) groups_of_label[labels[i]].push_back(groups[i]);
  }
  for (const auto& [label, members] : groups_of_label) {
    for (size_t i = 0; i < members.size(); ++i)
      fold_of_group[members[i]] = static_cast<int>(i * count / members.size());
  }
  return {std::from_range, groups | std::views::transform([&](int group) { return fold_of_group[group]; })};
}

}  // namespace stillwatch::fit
