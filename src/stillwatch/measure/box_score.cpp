#include "stillwatch/measure/box_score.h"

#include <algorithm>
#include <ranges>

#include "stillwatch/core/assignment.h"
#include "stillwatch/measure/scoring_rules.h"

namespace stillwatch::measure {
namespace {

constexpr float kMotionIou = 0.1F;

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

/// Counts the frames in which each track covers each labelled identity.
class IdentityTable {
 public:
  void add(const std::vector<Object>& objects, const Box& wanted, int id) {
    for (const Object& object : objects) {
      if (!object.track || iou(object.box, wanted) < kStrictIou) continue;
      const int row = rows_.try_emplace(*object.track, rows_.size()).first->second;
      ++frames_[{row, columns_.try_emplace(id, columns_.size()).first->second}];
    }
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

/// Pairs as many boxes as can be with objects that they overlap by `least_iou`, and removes the pairs from both lists.
int remove_pairs(std::vector<Object>& boxes, std::vector<LabelledBox>& objects, float least_iou) {
  const auto fit = [&](int i, int j) {
    return iou(boxes[i].box, objects[j].box) >= least_iou ? 1 - 1e-9 * i : 0;  // The earlier box wins a tie.
  };
  std::vector<Match> matches = best_assignment(static_cast<int>(boxes.size()), static_cast<int>(objects.size()), fit);
  for (const Match& match : std::views::reverse(matches)) boxes.erase(boxes.begin() + match.row);
  std::ranges::sort(matches, std::greater{}, &Match::column);
  for (const Match& match : matches) objects.erase(objects.begin() + match.column);
  return static_cast<int>(matches.size());
}

void count_errors(std::vector<Object> false_boxes, std::vector<LabelledBox> missed, const std::vector<LabelledBox>& all,
                  BoxErrors& errors) {
  errors.loose += remove_pairs(false_boxes, missed, kMotionIou);
  errors.absent += static_cast<int>(missed.size());
  for (const Object& object : false_boxes) {
    const auto is_on = [&](const LabelledBox& labelled) {
      return iou(object.box, labelled.box) >= kMotionIou || share_inside(object.box, labelled.box) >= 0.5F;
    };
    ++(std::ranges::any_of(all, is_on) ? errors.duplicate : errors.invented);
  }
}

/// Updates `last`, the track that an object was last found under. It is kept for as long as it covers the object.
bool switches_track(const std::vector<Object>& objects, const Box& wanted, std::optional<int>& last) {
  auto covering =
      objects | std::views::filter([&](const Object& o) { return o.track && iou(o.box, wanted) >= kStrictIou; });
  if (covering.empty() || std::ranges::contains(covering, last, &Object::track)) return false;
  const auto best = std::ranges::max_element(covering, {}, [&](const Object& o) { return iou(o.box, wanted); });
  return std::exchange(last, best->track).has_value();
}

}  // namespace

std::optional<double> BoxScore::idf1() const {
  if (followed == 0) return std::nullopt;
  return 200.0 * followed / (corloc.objects + found + false_alarms);
}

BoxScore score_boxes(std::span<const Located> results, const BoxTruth& truth) {
  const ScoringRules rules(results, truth);
  BoxScore score;
  IdentityTable identities;
  std::map<int, std::optional<int>> last_tracks;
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
    std::erase_if(objects, [&](const Object& object) { return !rules.judges(object); });
    for (const auto& [box, id, kind] : wanted) {
      if (id == -1) continue;
      identities.add(objects, box, id);
      if (switches_track(objects, box, last_tracks[id])) ++score.errors.id_switches;
    }
    std::vector<LabelledBox> missed = wanted;
    score.found += remove_pairs(objects, missed, kStrictIou);
    std::erase_if(objects, [&](const Object& unmatched) { return !rules.is_false(unmatched, n); });
    score.false_alarms += static_cast<int>(objects.size());
    count_errors(std::move(objects), std::move(missed), wanted, score.errors);
  }
  score.followed = identities.frames_of_best_pairing();
  return score;
}

}  // namespace stillwatch::measure
