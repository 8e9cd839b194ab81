#include "stillwatch/service/teaching/label_set.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/core/versioned_json.h"
#include "stillwatch/scene/model.h"

namespace stillwatch::service {
namespace {

constexpr int kVersion = 1;
/// The page labels frames with the keys 1 to 9.
constexpr size_t kMaxStates = 9;
constexpr int kMaxLabels = 1000;

std::optional<LabelSet::Model> model_of(const Json& json) {
  if (json.is_null()) return std::nullopt;
  return LabelSet::Model{json.at("id"),       json.at("time"),      json.at("states"),     json.at("backbone"),
                         json.at("accuracy"), json.at("confusion"), json.at("thin_states")};
}

}  // namespace

Json json_of(const std::optional<LabelSet::Model>& model) {
  if (!model) return nullptr;
  return {{"id", model->id},
          {"time", rounded(model->time, 3)},
          {"states", model->states},
          {"backbone", model->backbone},
          {"accuracy", rounded(model->accuracy, 4)},
          {"confusion", model->confusion},
          {"thin_states", model->thin_states}};
}

LabelSet LabelSet::load(const std::filesystem::path& file) {
  if (!std::filesystem::exists(file)) return {};
  LabelSet label_set;
  read_versioned_json(read_file(file), file, kVersion, [&](const Json& saved) {
    label_set = {.states = saved.at("states"),
                 .candidate = model_of(saved.at("candidate")),
                 .current = model_of(saved.at("current")),
                 .previous = model_of(saved.at("previous")),
                 .next_id = saved.at("next_id")};
    for (const Json& corner : saved.at("region")) label_set.region.corners.push_back({corner.at(0), corner.at(1)});
    for (const Json& frame : saved.at("frames")) {
      label_set.frames.push_back({frame.at("id"), frame.at("time"), frame.at("state"), frame.at("label_id")});
    }
  });
  return label_set;
}

void LabelSet::save(const std::filesystem::path& file) const {
  Json saved = {{"version", kVersion},         {"states", states},
                {"region", Json::array()},     {"candidate", json_of(candidate)},
                {"current", json_of(current)}, {"previous", json_of(previous)},
                {"next_id", next_id},          {"frames", Json::array()}};
  for (const Point& corner : region.corners) saved["region"].push_back({corner.x, corner.y});
  for (const Frame& frame : frames) {
    saved["frames"].push_back(
        {{"id", frame.id}, {"time", rounded(frame.time, 3)}, {"state", frame.state}, {"label_id", frame.label_id}});
  }
  write_file(file, json_text(saved) + "\n");
}

void LabelSet::set_states(std::vector<std::string> names, const std::map<std::string, std::string>& renamed) {
  const std::set<std::string> distinct(names.begin(), names.end());
  require(names.size() >= 2 && names.size() <= kMaxStates, "name from 2 to {} states", kMaxStates);
  require(distinct.size() == names.size(), "two states have the same name");
  require(!distinct.contains(scene::kUnknown), "\"{}\" is the answer for a view that fits no state", scene::kUnknown);
  for (Frame& frame : frames) {
    if (!frame.state.empty() && renamed.contains(frame.state)) frame.state = renamed.at(frame.state);
    if (!distinct.contains(frame.state)) frame.state.clear();
  }
  states = std::move(names);
}

void LabelSet::label(int frame, const std::string& state) {
  const auto found = std::ranges::find(frames, frame, &Frame::id);
  require(found != frames.end(), "there is no frame {}", frame);
  require(state.empty() || std::ranges::contains(states, state), "there is no state \"{}\"", state);
  require(state.empty() || !found->state.empty() || labels() < kMaxLabels,
          "a camera keeps at most {} labelled frames: remove some first", kMaxLabels);
  found->state = state;
  found->label_id = next_id++;
}

int LabelSet::labels() const { return static_cast<int>(frames.size()) - std::ranges::count(frames, "", &Frame::state); }

bool LabelSet::can_refeed() const { return current && std::ranges::is_permutation(current->states, states); }

}  // namespace stillwatch::service
