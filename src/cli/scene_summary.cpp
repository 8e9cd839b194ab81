#include "cli/scene_summary.h"

#include <format>
#include <nlohmann/json.hpp>

#include "cli/terminal.h"

namespace stillwatch::cli {
namespace {

constexpr size_t kMistakesShown = 10;

}  // namespace

std::string percent(double share) { return std::format("{:.1f} %", 100 * share); }

void describe_score(const pipeline::SceneScore& score, nlohmann::ordered_json& record) {
  record.update({{"inputs", score.inputs.total()},
                 {"accuracy", score.inputs.accuracy()},
                 {"balanced_accuracy", score.inputs.balanced_accuracy()},
                 {"calibration_error", score.inputs.calibration_error()},
                 {"frames", score.frames},
                 {"frame_accuracy", score.frame_accuracy()},
                 {"recall", score.inputs.recall()},
                 {"confusion", score.inputs.confusion()},
                 {"mistakes", nlohmann::ordered_json::array()}});
  for (const auto& [path, truth, answer, confidence] : score.worst_mistakes(kMistakesShown)) {
    record["mistakes"].push_back({{"path", path}, {"label", truth}, {"answer", answer}, {"confidence", confidence}});
  }
}

void print_score(const std::string& heading, const pipeline::SceneScore& score) {
  const std::string accuracy = percent(score.inputs.accuracy());
  print_line(score.frames == score.inputs.total()
                 ? std::format("{}: {} of {} pictures.\n", heading, accuracy, score.frames)
                 : std::format("{}: {} of {} files, and {} of their {} frames taken singly.\n", heading, accuracy,
                               score.inputs.total(), percent(score.frame_accuracy()), score.frames));

  std::vector<std::vector<std::string>> rows = {{"is \\ taken for"}};
  for (const auto& [truth, answers] : score.inputs.confusion()) {
    rows.push_back({truth});
    for (const auto& [answer, count] : answers) {
      if (rows.size() == 2) rows.front().push_back(answer);
      rows.back().push_back(std::to_string(count));
    }
    rows.back().push_back(percent(score.inputs.recall().at(truth)));
  }
  rows.front().emplace_back("recall");
  print_table(rows);

  if (score.mistakes.empty()) return;
  rows = {{"worst mistakes", "is", "taken for", "confidence"}};
  for (const auto& [path, truth, answer, confidence] : score.worst_mistakes(kMistakesShown)) {
    rows.push_back({path, truth, answer, confidence > 0 ? percent(confidence) : "-"});
  }
  print_line("");
  print_table(rows);
}

}  // namespace stillwatch::cli
