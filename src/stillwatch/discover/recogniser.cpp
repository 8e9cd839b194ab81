#include "stillwatch/discover/recogniser.h"

#include <format>
#include <limits>
#include <set>

#include "stillwatch/core/error.h"
#include "stillwatch/core/quantile.h"
#include "stillwatch/discover/describer.h"
#include "stillwatch/discover/outline.h"
#include "stillwatch/fit/trainer.h"

namespace stillwatch::discover {
namespace {

/// Bounds the cost of recognising a view.
constexpr size_t kViewsInAll = 2000;
constexpr size_t kViewsOfGroup = 400;
/// A group whose outlines lie no farther apart than this is known by them.
constexpr float kSharpGap = 0.27F;
/// An outline this near to a named one overrules the detector's label.
constexpr float kSureDistance = 0.22F;
/// The least match radii, since light and blur alone can move a view this far.
constexpr float kLeastOutlineReach = 0.36F;
constexpr float kLeastLookReach = 0.65F;

constexpr size_t kEnoughTracks = 6;
/// Differs from every label of a detector.
constexpr std::string_view kNoLabel = "-";

constexpr float kFar = std::numeric_limits<float>::infinity();

/// How far most views are from the nearest view of another track.
float gap_between_tracks(const fit::Matrix& views, const std::vector<const SeenTrack*>& owners) {
  std::vector<float> gaps(owners.size(), kFar);
  for (int a = 0; a < views.rows(); ++a) {
    for (int b = 0; b < views.rows(); ++b) {
      if (owners[a] != owners[b]) gaps[a] = std::min(gaps[a], distance_between(views[a], views[b]));
    }
  }
  return quantile(gaps, 0.7F);
}

std::vector<float> joined(std::span<const float> outline, std::span<const float> look) {
  std::vector<float> both(outline.begin(), outline.end());
  both.append_range(look);
  return both;
}

void save_rows(TensorFileWriter& file, const std::string& name, const fit::Matrix& rows) {
  std::vector<float> values;
  for (int row = 0; row < rows.rows(); ++row) values.append_range(rows[row]);
  file.add(name, {rows.rows(), rows.columns()}, values.data());
}

fit::Matrix load_rows(const TensorFile& file, const std::string& name, int64_t count, int width) {
  const std::vector<float> values = file.values(name, {count, width});
  fit::Matrix rows;
  for (int row = 0; row < count; ++row) rows.append(std::span(values).subspan(row * width, width));
  return rows;
}

}  // namespace

Recogniser::Recogniser(std::span<const NamedTracks> groups, ThreadPool& pool) {
  // Groups of one or two take little room, however many are named.
  const size_t large = std::ranges::count_if(groups, [](const NamedTracks& group) { return group.tracks.size() > 2; });
  const size_t most_views = std::clamp<size_t>(kViewsInAll / std::max<size_t>(large, 1), 12, kViewsOfGroup);
  for (const NamedTracks& group : groups) {
    if (group.tracks.empty()) continue;
    const auto name = static_cast<int>(std::ranges::find(names_, group.name) - names_.begin());
    if (name == std::ssize(names_)) names_.push_back(group.name);
    kinds_.push_back(learn(group, name, most_views));
  }
  if (needs_look() && names_.size() > 1) fit_head(pool);
}

Recogniser::Kind Recogniser::learn(const NamedTracks& group, int name, size_t most_views) {
  Kind kind{.name = name, .label = agreed_label(group.tracks).value_or("")};
  std::vector<const SeenTrack*> owners;
  for (size_t rank = 0, found = 1; found > 0; ++rank) {
    found = 0;
    for (const SeenTrack* track : group.tracks) {
      if (rank >= track->views.size() || owners.size() == most_views) continue;
      kind.outlines.append(track->views[rank].descriptor.outline);
      kind.looks.append(track->views[rank].descriptor.look);
      owners.push_back(track);
      ++found;
    }
  }
  const size_t tracks = group.tracks.size();
  const auto traced = [](const SeenTrack* track) { return is_traced(track->views.front().descriptor.outline); };
  const float gap = gap_between_tracks(kind.outlines, owners);
  const bool sharp = gap <= kSharpGap && 2 * std::ranges::count_if(group.tracks, traced) > std::ssize(group.tracks);
  // Two tracks say too little about how far a kind varies.
  kind.outline_reach = std::max(kLeastOutlineReach, tracks > 2 ? 1.7F * gap : 0);
  if (sharp) return kind;
  // Where the detector's label backs a match, embeddings may differ more.
  const float slack = kind.label.empty() ? 1.15F : 1.4F;
  kind.look_reach = std::max(kLeastLookReach, tracks > 2 ? slack * gap_between_tracks(kind.looks, owners) : 0);
  // A few unlabelled tracks with no distinct outline must not overrule the detector, least of all to ignore a person.
  if (kind.label.empty() && tracks < kEnoughTracks) kind.label = kNoLabel;
  return kind;
}

void Recogniser::fit_head(ThreadPool& pool) {
  fit::Matrix examples;
  std::vector<int> names;
  for (const Kind& kind : kinds_) {
    for (int row = 0; row < kind.outlines.rows(); ++row) examples.append(joined(kind.outlines[row], kind.looks[row]));
    names.resize(examples.rows(), kind.name);
  }
  head_ = fit::Head::create(examples, static_cast<int>(names_.size()), {.scaling = fit::Scaling::together});
  // Unweighted: between two names that both fit, the commoner is the likelier.
  fit::train(*head_, examples, fit::classification_loss(names), {.solver = fit::Solver::lbfgs, .epochs = 60}, pool);
}

Recogniser::Recogniser(const TensorFile& file) {
  for (int i = 0; file.has_text(std::format("{}.name", i)); ++i) {
    const auto key = [&](std::string_view part) { return std::format("{}.{}", i, part); };
    const auto name = static_cast<int>(std::ranges::find(names_, file.text(key("name"))) - names_.begin());
    if (name == std::ssize(names_)) names_.push_back(file.text(key("name")));
    const std::vector<float> reaches = file.values(key("reaches"), {2});
    const int64_t views = element_count(file.shape(key("outlines"))) / kOutlineLength;
    kinds_.push_back({name, file.text(key("label")), reaches[0], reaches[1],
                      load_rows(file, key("outlines"), views, kOutlineLength),
                      load_rows(file, key("looks"), views, kLookLength)});
  }
  if (!needs_look() || names_.size() < 2) return;
  head_ = fit::Head::load(file, "head");
  if (head_->inputs() != kOutlineLength + kLookLength || head_->outputs() != std::ssize(names_)) {
    throw Error("{} is damaged: its head does not fit its names", file.path().string());
  }
}

void Recogniser::save(TensorFileWriter& file) const {
  for (size_t i = 0; i < kinds_.size(); ++i) {
    const Kind& kind = kinds_[i];
    const auto key = [&](std::string_view part) { return std::format("{}.{}", i, part); };
    file.set_text(key("name"), names_[kind.name]);
    file.set_text(key("label"), kind.label);
    file.add(key("reaches"), std::vector{kind.outline_reach, kind.look_reach});
    save_rows(file, key("outlines"), kind.outlines);
    save_rows(file, key("looks"), kind.looks);
  }
  if (head_) head_->save(file, "head");
}

bool Recogniser::needs_look() const {
  return std::ranges::any_of(kinds_, [](const Kind& kind) { return kind.look_reach > 0; });
}

std::optional<int> Recogniser::recognise(std::span<const float> outline, const std::optional<std::string>& label,
                                         const std::function<std::vector<float>()>& find_look) const {
  std::optional<int> by_outline;
  float nearest = kFar;
  std::vector<std::pair<const Kind*, int>> open_views;
  for (const Kind& kind : kinds_) {
    const bool sharp = kind.look_reach == 0;
    const bool disputed = label && !kind.label.empty() && label != kind.label;
    if (sharp ? !is_traced(outline) : disputed) continue;
    for (int row = 0; row < kind.outlines.rows(); ++row) {
      const float distance = distance_between(outline, kind.outlines[row]);
      if (distance > (disputed ? kSureDistance : kind.outline_reach)) continue;
      if (!sharp) open_views.emplace_back(&kind, row);
      if (sharp && distance < nearest) {
        nearest = distance;
        by_outline = kind.name;
      }
    }
  }
  if (by_outline || open_views.empty()) return by_outline;

  const std::vector<float> look = find_look();
  std::set<int> by_look;
  for (const auto& [kind, row] : open_views) {
    if (distance_between(look, kind->looks[row]) <= kind->look_reach) by_look.insert(kind->name);
  }
  if (by_look.empty()) return std::nullopt;
  if (by_look.size() == 1) return *by_look.begin();
  const std::vector<float> scores = head_->predict(joined(outline, look));
  return std::ranges::max(by_look, {}, [&](int name) { return scores[name]; });
}

}  // namespace stillwatch::discover
