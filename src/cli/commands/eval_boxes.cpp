#include <format>
#include <nlohmann/json.hpp>

#include "cli/locate_arguments.h"
#include "cli/terminal.h"
#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/core/json.h"
#include "stillwatch/measure/box_score.h"
#include "stillwatch/pipeline/datasets/labelled_clips.h"

namespace stillwatch::cli {
namespace {

/// The figures' keys in JSON and their headings in the table.
const std::vector<std::pair<std::string, std::string>> kFigures = {
    {"corloc", "CorLoc"}, {"corloc_network", "network"},      {"corloc_motion", "motion"},
    {"strict", "strict"}, {"precision", "precision"},         {"f1", "F1"},
    {"idf1", "IDF1"},     {"boxes_per_frame", "boxes/frame"}, {"cpu_seconds", "CPU s"}};

Json describe(const measure::CorLoc& corloc) {
  return {{"objects", corloc.objects},
          {"corloc", corloc.both()},
          {"corloc_network", corloc.network()},
          {"corloc_motion", corloc.motion()}};
}

Json describe(const std::string& clip, const measure::BoxScore& score, double cpu_seconds) {
  Json record = {{"clip", clip}, {"frames", score.frames}};
  record.update(describe(score.corloc));
  record.update({{"strict", score.strict()},
                 {"precision", score.precision()},
                 {"f1", score.f1()},
                 {"idf1", score.idf1() ? Json(*score.idf1()) : Json()},
                 {"boxes_per_frame", static_cast<double>(score.boxes) / std::max(score.frames, 1)},
                 {"cpu_seconds", cpu_seconds},
                 {"errors",
                  {{"absent", score.errors.absent},
                   {"loose", score.errors.loose},
                   {"duplicate", score.errors.duplicate},
                   {"invented", score.errors.invented},
                   {"id_switches", score.errors.id_switches}}},
                 {"classes", Json::object()}});
  for (const auto& [kind, corloc] : score.corloc_by_kind) record["classes"][kind] = describe(corloc);
  return record;
}

/// Each figure's mean over the clips that have it.
Json mean_of(const std::vector<Json>& records) {
  Json mean = {{"clip", "mean"}, {"classes", Json::object()}};
  for (const auto& [key, heading] : kFigures) {
    double sum = 0;
    int count = 0;
    for (const Json& record : records) {
      if (record[key].is_null()) continue;
      sum += record[key].get<double>();
      ++count;
    }
    mean[key] = count > 0 ? Json(sum / count) : Json();
  }
  return mean;
}

void print_records(const std::vector<Json>& records) {
  std::vector<std::vector<std::string>> rows = {{"clip"}};
  for (const auto& [key, heading] : kFigures) rows[0].push_back(heading);
  const auto add_row = [&](const std::string& name, const Json& figures) {
    rows.push_back({name});
    for (const auto& [key, heading] : kFigures) {
      if (!figures.contains(key)) continue;
      rows.back().push_back(figures[key].is_null() ? "-" : std::format("{:.1f}", figures[key].get<double>()));
    }
  };
  for (const Json& record : records) {
    add_row(record["clip"], record);
    if (record["classes"].size() < 2) continue;
    for (const auto& [kind, figures] : record["classes"].items()) add_row("  " + kind, figures);
  }
  print_table(rows);
}

class EvalBoxes final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.add("CLIP_FOLDER", clips_, "Folders with a video, gt/gt.txt and gt/labels.txt").required();
    arguments.add("--output", output_, "Also write the figures to this .json or .jsonl file");
    arguments.json(json_);
    locate_.declare_for_files(arguments);
  }

  void run() override {
    const std::string extension = extension_of(output_);
    require(output_.empty() || extension == ".json" || extension == ".jsonl", "--output must end in .json or .jsonl");
    std::vector<std::pair<std::string, measure::BoxTruth>> labelled;
    for (const std::string& clip : clips_) {
      const std::string video = pipeline::video_of_clip(clip);
      labelled.emplace_back(video, measure::read_box_truth(clip));
    }
    pipeline::Locator locator(locate_.options());
    std::vector<Json> records;
    for (const auto& [video, truth] : labelled) {
      const double cpu_before = process_cpu_seconds();
      const std::vector<Located> results = locator.run(video, show_progress);
      const double cpu_seconds = process_cpu_seconds() - cpu_before;
      records.push_back(describe(clips_[records.size()], measure::score_boxes(results, truth), cpu_seconds));
    }
    if (records.size() > 1) records.push_back(mean_of(records));

    std::string lines;
    for (const Json& record : records) lines += (lines.empty() ? "" : "\n") + json_text(record);
    if (!output_.empty()) write_file(output_, (extension == ".json" ? json_text(Json(records)) : lines) + '\n');
    if (wants_json(json_)) {
      print_line(lines);
    } else {
      print_records(records);
    }
  }

 private:
  std::vector<std::string> clips_;
  std::filesystem::path output_;
  bool json_ = false;
  LocateArguments locate_;
};

const Registered<EvalBoxes> kEvalBoxes("eval boxes", "Score locate against labelled clips");

}  // namespace
}  // namespace stillwatch::cli
