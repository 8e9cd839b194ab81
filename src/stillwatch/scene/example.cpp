#include "stillwatch/scene/example.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "stillwatch/fit/folds.h"

namespace stillwatch::scene {
namespace {

bool nearly_same(const Example& a, const Example& b) {
  constexpr float kLimit = 0.01F;  // A correlation of 0.995.
  const std::vector<float>& first = (*a.features)[View::thumbnail];
  const std::vector<float>& second = (*b.features)[View::thumbnail];
  if (first.empty() || first.size() != second.size()) return false;
  float squares = 0;
  // The stride scatters the first few pixels over the picture, so most pairs are told apart by those.
  for (size_t i = 0; i < first.size() && squares < kLimit; ++i) {
    const size_t pixel = (i * 101 + 136) % first.size();
    squares += (first[pixel] - second[pixel]) * (first[pixel] - second[pixel]);
  }
  return squares < kLimit;
}

/// For each example, the index of the first of its group. An input joins a group only if it resembles that first one:
/// chains of resemblance would join all that a fixed camera sees.
std::vector<int> find_groups(std::span<const Example> examples) {
  std::vector<int> leaders;
  std::vector<int> groups;
  for (int i = 0; i < std::ssize(examples); ++i) {
    if (i > 0 && examples[i].input == examples[i - 1].input) {
      groups.push_back(groups.back());
      continue;
    }
    const auto found =
        std::ranges::find_if(leaders, [&](int other) { return nearly_same(examples[other], examples[i]); });
    groups.push_back(found == leaders.end() ? i : *found);
    if (groups.back() == i) leaders.push_back(i);
  }
  return groups;
}

/// Splits one state's examples by input or, where they are a single clip, by time.
void split(const std::vector<Example*>& members) {
  const bool one_clip = members.front()->input == members.back()->input;
  std::vector<int> groups;
  groups.reserve(members.size());
  for (const Example* example : members) groups.push_back(one_clip ? static_cast<int>(groups.size()) : example->input);
  const std::vector<int> folds = fit::assign_folds(std::vector<int>(members.size()), groups, kFolds);
  for (const auto& [member, fold] : std::views::zip(members, folds)) member->fold = fold;
}

}  // namespace

std::vector<int> states_of(std::span<const Example> examples) {
  return examples | std::views::transform(&Example::state) | std::ranges::to<std::vector>();
}

std::vector<int> assign_folds(std::span<Example> examples, size_t first) {
  const std::vector<int> groups = find_groups(examples);
  const std::vector<int> folds =
      fit::assign_folds(states_of(examples.subspan(first)), std::span(groups).subspan(first), kFolds);
  std::map<int, std::vector<Example*>> members;
  for (size_t i = first; i < examples.size(); ++i) {
    examples[i].fold = std::cmp_less(groups[i], first) ? examples[groups[i]].fold : folds[i - first];
    members[examples[i].state].push_back(&examples[i]);
  }

  std::map<int, std::set<int>> folds_of_state;
  for (const Example& example : examples) folds_of_state[example.state].insert(example.fold);
  std::vector<int> thin;
  for (const auto& [state, added] : members) {
    if (folds_of_state[state].size() > 1) continue;
    split(added);
    thin.push_back(state);
  }
  return thin;
}

}  // namespace stillwatch::scene
