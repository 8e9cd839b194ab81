#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "stillwatch/pipeline/evaluation/scene_scores.h"

// What the commands for scene states say about accuracy.
namespace stillwatch::cli {

/// Adds the accuracy, the recall of each state, the confusion matrix and the worst mistakes to a record.
void describe_score(const pipeline::SceneScore& score, nlohmann::ordered_json& record);
/// The same for a person, after a line that starts with `heading`.
void print_score(const std::string& heading, const pipeline::SceneScore& score);

/// 0.925 is "92.5 %".
std::string percent(double share);

}  // namespace stillwatch::cli
