#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

#include "stillwatch/core/files.h"
#include "stillwatch/events/counts.h"
#include "stillwatch/events/track_events.h"
#include "stillwatch/pipeline/locate_job.h"
#include "stillwatch/service/config/config.h"

namespace stillwatch::service {

struct CountingOptions {
  std::filesystem::path config;
  /// Which of its cameras the footage is from. Without one: the only one, or the one named as the first input is.
  std::string camera;
  /// When the first input starts. Without it a recording's times count from 0, and a camera's are the clock's.
  std::string start_time;
  std::filesystem::path counts;  ///< CSV.
  std::filesystem::path events;  ///< JSON Lines.

  bool operator==(const CountingOptions&) const = default;
};

/// Applies one configured camera's zones, lines, masks and rules to a job: `stillwatch locate --config`. The inputs
/// follow one another on one clock, as a recorder's files do.
class Counting {
 public:
  /// Changes the job so that its looks come here. What the job sets itself stays.
  Counting(const CountingOptions& options, pipeline::LocateJob& job);

  /// See pipeline::commit_results().
  void finish(bool complete);

 private:
  void set_clock(const std::string& start_time, const std::string& first_input);
  void add(const Located& located);
  void end_input();
  void record(const std::vector<events::Event>& events);

  CameraConfig camera_;
  std::vector<events::Rule> rules_;
  std::optional<events::TrackEvents> tracks_;
  events::Counts counts_;
  std::optional<AtomicFile> counts_file_;
  std::optional<AtomicFile> events_file_;
  std::ofstream events_stream_;
  int64_t events_written_ = 0;

  bool has_clock_ = false;
  bool follows_clock_ = false;
  /// The clock at the start of this input.
  double origin_ = 0;
  std::string input_;
  double time_ = 0;
};

}  // namespace stillwatch::service
