#include "stillwatch/pipeline/formats/scene_formats.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <ostream>

#include "stillwatch/core/csv.h"
#include "stillwatch/core/error.h"
#include "stillwatch/core/json.h"
#include "stillwatch/core/text.h"
#include "stillwatch/pipeline/formats/results_file.h"

namespace stillwatch::pipeline {
namespace {

double to_millionths(double value) { return std::round(value * 1e6) / 1e6; }

template <class T>
Json by_state(const scene::Model& model, const std::vector<T>& values) {
  Json object;
  for (size_t i = 0; i < values.size(); ++i) object[model.states[i]] = to_millionths(values[i]);
  return object;
}

std::string format_of_name(const std::filesystem::path& path) {
  std::string extension = extension_of(path);
  require(extension == ".jsonl" || extension == ".ndjson" || extension == ".json" || extension == ".csv",
          "`output` {}: the name must end in .jsonl, .json or .csv, or in / for a folder", path.string());
  return extension;
}

}  // namespace

std::string json_line(const std::string& input, const scene::Reading& reading, const scene::Model& model) {
  Json record = {{"input", input},
                 {"frame", reading.frame},
                 {"time", to_millionths(reading.observation.time)},
                 {"frame_label", model.name_of(reading.own.state)},
                 {"label", model.name_of(reading.steady.state)},
                 {"probabilities", by_state(model, reading.steady.probabilities)},
                 {"frame_probabilities", by_state(model, reading.own.probabilities)}};
  if (!reading.log_fold.empty()) record["log_fold"] = by_state(model, reading.log_fold);
  return json_text(record);
}

ReadingsFile::ReadingsFile(const std::filesystem::path& path, const scene::Model& model)
    : model_(model), extension_(format_of_name(path)), file_(path), stream_(file_.draft(), std::ios::binary) {
  if (extension_ == ".json") stream_ << '[';
  if (extension_ != ".csv") return;
  stream_ << "input,frame,time,frame_label,label";
  for (const std::string& state : model.states) stream_ << ',' << csv_cell("p_" + state);
  stream_ << '\n';
}

void ReadingsFile::add(const std::string& input, const scene::Reading& reading) {
  if (extension_ == ".csv") {
    std::print(stream_, "{},{},{:.3f},{},{},{}\n", csv_cell(input), reading.frame, reading.observation.time,
               csv_cell(model_.name_of(reading.own.state)), csv_cell(model_.name_of(reading.steady.state)),
               join(reading.steady.probabilities, ",", "{:.4f}"));
  } else {
    stream_ << (extension_ == ".json" && !empty_ ? "," : "") << json_line(input, reading, model_) << '\n';
  }
  empty_ = false;
  if (!stream_) throw Error("cannot write {}: {}", file_.path().string(), last_system_error());
}

void ReadingsFile::finish(bool complete) {
  if (!complete && empty_) return;
  if (extension_ == ".json") stream_ << "]\n";
  stream_.close();
  if (!stream_) throw Error("cannot write {}: {}", file_.path().string(), last_system_error());
  commit_results(file_, complete);
}

}  // namespace stillwatch::pipeline
