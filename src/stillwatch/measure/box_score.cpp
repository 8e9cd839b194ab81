#include "stillwatch/measure/box_score.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "stillwatch/core/assignment.h"

namespace stillwatch::measure {
namespace {

constexpr float kStrictIou = 0.5F;
constexpr float kMotionIou = 0.1F;

/// The predicted labels that are scored against a clip with these ground-truth classes.
std::set<std::string> scored_labels(const std::vector<std::string>& kinds) {
  std::set<std::string> labels(kinds.begin(), kinds.end());
  if (labels == std::set<std::string>{"person"}) return labels;
  if (labels == std::set<std::string>{"moving"}) labels.insert("person");
  labels.insert({"bicycle", "bus", "car", "motorcycle", "truck"});
  return labels;
}

void count_corloc(const std::vector<Object>& objects, const Box& wanted, CorLoc& corloc) {
  const auto found_by = [&](Source source, float needed) {
    return std::ranges::any_of(objects,
                               [&](const Object& o) { return o.source == source && iou(o.box, wanted) > needed; });
  };
  const bool by_network = found_by(Source::network, kStrictIou);
  const bool by_motion = found_by(Source::motion, kMotionIou);
  ++corloc.objects;
  corloc.by_network += by_network ? 1 : 0;
  corloc.by_motion += by_motion ? 1 : 0;
  corloc.by_either += by_network || by_motion ? 1 : 0;
}

bool stands_still(const Box& box, std::span<const Located> results, size_t n) {
  const auto is_in = [&](size_t other) {
    return other < results.size() &&
           std::ranges::any_of(results[other].objects, [&](const Object& o) { return iou(o.box, box) >= kStrictIou; });
  };
  return (n > 0 && is_in(n - 1)) || is_in(n + 1);
}

/// Counts the frames in which each track covers each labelled identity.
class IdentityTable {
 public:
  void add(int track, int id) {
    const int row = rows_.try_emplace(track, rows_.size()).first->second;
    ++frames_[{row, columns_.try_emplace(id, columns_.size()).first->second}];
  }

  int frames_of_best_pairing() const {
    const auto together = [&](int row, int column) {
      const auto entry = frames_.find({row, column});
      return entry == frames_.end() ? 0 : entry->second;
    };
    int total = 0;
    for (const auto [row, column] :
         best_assignment(static_cast<int>(rows_.size()), static_cast<int>(columns_.size()), together)) {
      total += together(row, column);
    }
    return total;
  }

 private:
  std::map<int, int> rows_;
  std::map<int, int> columns_;
  std::map<std::pair<int, int>, int> frames_;
};

/// Removes from `objects` the most that can be paired with `wanted`, and returns how many that is.
int remove_found(std::vector<Object>& objects, const std::vector<LabelledBox>& wanted) {
  const int count = static_cast<int>(objects.size());
  const std::vector<Match> matches = best_assignment(count, static_cast<int>(wanted.size()), [&](int i, int j) {
    return iou(objects[i].box, wanted[j].box) >= kStrictIou ? 1 - 1e-9 * i : 0;  // The earlier box wins a tie.
  });
  for (const Match& match : std::views::reverse(matches)) objects.erase(objects.begin() + match.row);
  return static_cast<int>(matches.size());
}

}  // namespace

std::optional<double> BoxScore::idf1() const {
  if (followed == 0) return std::nullopt;
  return 200.0 * followed / (corloc.objects + found + false_alarms);
}

BoxScore score_boxes(std::span<const Located> results, const BoxTruth& truth) {
  const std::set<std::string> labels = scored_labels(truth.kinds);
  const bool only_movers_labelled = truth.kinds == std::vector<std::string>{"moving"};
  BoxScore score;
  IdentityTable identities;
  for (size_t n = 0; n < results.size(); ++n) {
    const auto entry = truth.frames.find(results[n].frame);
    const std::vector<LabelledBox> wanted = entry == truth.frames.end() ? std::vector<LabelledBox>() : entry->second;
    std::vector<Object> objects = results[n].objects;
    ++score.frames;
    score.boxes += static_cast<int>(objects.size());
    for (const LabelledBox& labelled : wanted) {
      count_corloc(objects, labelled.box, score.corloc);
      count_corloc(objects, labelled.box, score.corloc_by_kind[truth.kinds[labelled.kind]]);
    }
    std::erase_if(objects, [&](const Object& object) { return object.label && !labels.contains(*object.label); });
    for (const Object& object : objects) {
      for (const auto& [box, id, kind] : wanted) {
        if (object.track && id != -1 && iou(object.box, box) >= kStrictIou) identities.add(*object.track, id);
      }
    }
    score.found += remove_found(objects, wanted);
    score.false_alarms += static_cast<int>(std::ranges::count_if(objects, [&](const Object& spare) {
      return !(only_movers_labelled && spare.label && stands_still(spare.box, results, n));
    }));
  }
  score.followed = identities.frames_of_best_pairing();
  return score;
}

}  // namespace stillwatch::measure
