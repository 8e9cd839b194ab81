#pragma once

#include <fstream>
#include <optional>

#include "stillwatch/core/files.h"
#include "stillwatch/events/counts.h"
#include "stillwatch/pipeline/locate_job.h"

namespace stillwatch::pipeline {

/// The files of events and counts that a job asks for. Its inputs follow one another on one clock, as a recorder's do.
class EventFiles final : public EventSink {
 public:
  /// Throws a UsageError where the job cannot give them.
  explicit EventFiles(const LocateJob& job);

  bool are_wanted() const { return counts_file_ || events_file_; }
  void start_input(double duration) override;
  double advance(double time) override;
  void add(const events::Event& event) override;
  /// See commit_results().
  void finish(bool complete);

 private:
  void set_clock(const std::string& start_time, const std::string& first_input);

  const CameraSetup& setup_;
  /// A longer gap between looks counts as an outage, and not as time watched.
  double longest_gap_;
  events::Counts counts_;
  std::optional<AtomicFile> counts_file_;
  std::optional<AtomicFile> events_file_;
  std::ofstream events_stream_;
  int64_t events_written_ = 0;

  bool has_clock_ = false;
  bool follows_clock_ = false;
  bool has_looked_ = false;
  /// The clock at the start of this input, its length, and the time of its newest look.
  double origin_ = 0;
  double duration_ = 0;
  std::optional<double> time_;
};

}  // namespace stillwatch::pipeline
