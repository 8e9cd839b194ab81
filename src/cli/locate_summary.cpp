#include "cli/locate_summary.h"

#include <format>

#include "cli/terminal.h"
#include "stillwatch/pipeline/batch/bad_inputs.h"
#include "stillwatch/pipeline/formats/located_formats.h"

namespace stillwatch::cli {
namespace {

void print_summary(const pipeline::LocateSummary& summary, const pipeline::LocateJob& job, double cpu_seconds) {
  print_line(std::format("Reported {} frames from {} input{}.", summary.frames, summary.inputs,
                         summary.inputs == 1 ? "" : "s"));
  std::vector<std::vector<std::string>> found = {{"found", "boxes", "tracks"}};
  for (const auto& [label, count] : summary.found) {
    found.push_back({label, std::to_string(count.boxes), count.tracks > 0 ? std::to_string(count.tracks) : "-"});
  }
  print_line(summary.found.empty() ? "Found no objects." : "");
  if (!summary.found.empty()) print_table(found);

  std::vector<std::vector<std::string>> stages = {{"stage", "calls", "seconds"}};
  for (const auto& [stage, cost] : summary.stages) {
    stages.push_back({stage, std::to_string(cost.calls), std::format("{:.2f}", cost.wall_seconds)});
  }
  print_line("");
  print_table(stages);
  print_line(
      std::format("\nCPU time: {:.1f} s{}.", cpu_seconds,
                  summary.video_seconds > 0 ? std::format(" for {:.0f} s of video", summary.video_seconds) : ""));
  if (!summary.failures.empty()) return;
  for (const std::filesystem::path& path : job.outputs) print_line("Wrote " + path.string());
  if (!job.batch.folder.empty()) print_line("Wrote a file for each input into " + job.batch.folder.string());
}

}  // namespace

void run_and_print(const pipeline::LocateJob& job, bool json, const std::function<void(const Located&)>& also) {
  const double cpu_before = process_cpu_seconds();
  const auto sink = [&](const Located& located) {
    if (json) print_line(pipeline::json_line(located));
    also(located);
  };
  const pipeline::LocateSummary summary = pipeline::run_job(job, sink, show_progress);
  if (!json && summary.frames > 0) print_summary(summary, job, process_cpu_seconds() - cpu_before);
  pipeline::throw_if_any(summary.failures);
}

}  // namespace stillwatch::cli
