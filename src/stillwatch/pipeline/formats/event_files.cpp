#include "stillwatch/pipeline/formats/event_files.h"

#include <algorithm>
#include <format>

#include "stillwatch/core/error.h"
#include "stillwatch/events/clock.h"
#include "stillwatch/events/record.h"
#include "stillwatch/media/url.h"
#include "stillwatch/pipeline/formats/results_file.h"

namespace stillwatch::pipeline {
namespace {

std::string elapsed_text(double seconds) {
  const auto minutes = static_cast<int64_t>(seconds / 60);
  return std::format("{:02}:{:02}:00", minutes / 60, minutes % 60);
}

}  // namespace

EventFiles::EventFiles(const LocateJob& job)
    : setup_(job.options.setup), longest_gap_(job.options.read.timeout / 2 + 1 / job.options.tracking.looks) {
  const auto& [counts, events, start_time] = job.counting;
  if (!job.inputs.empty()) set_clock(start_time, job.inputs.front());
  if (counts.empty() && events.empty()) return;
  require(counts.empty() || setup_.layout.has_places(), "the camera \"{}\" has no line or zone to count at",
          setup_.name);
  const auto has_hours = [&](const events::Rule& rule) { return rule.covers(setup_.name) && !rule.hours.empty(); };
  require(has_clock_ || events.empty() || std::ranges::none_of(setup_.rules, has_hours),
          "a rule has hours, so `start_time` must say when the footage begins");

  if (!counts.empty()) counts_file_.emplace(counts);
  if (!events.empty()) events_stream_.open(events_file_.emplace(events).draft(), std::ios::binary);
}

void EventFiles::set_clock(const std::string& start_time, const std::string& first_input) {
  std::error_code unknown;
  follows_clock_ =
      start_time.empty() && (media::is_url(first_input) || std::filesystem::is_character_file(first_input, unknown));
  has_clock_ = follows_clock_ || !start_time.empty();
  if (start_time.empty()) return;
  const std::optional<double> time = events::parse_clock(start_time);
  require(time.has_value(), "`start_time` takes a date and time such as \"2026-03-01 07:30\", not {}", start_time);
  origin_ = *time;
}

void EventFiles::start_input(double duration) {
  origin_ += std::max(std::exchange(time_, std::nullopt).value_or(0), std::exchange(duration_, duration));
}

double EventFiles::advance(double time) {
  if (follows_clock_ && !time_) origin_ = events::clock_now() - time;
  has_looked_ = true;
  const double gap = time - std::exchange(time_, time).value_or(time);
  counts_.watched(setup_.name, setup_.layout, origin_ + time - (gap < longest_gap_ ? gap : 0), origin_ + time);
  return origin_ + time;
}

void EventFiles::add(const events::Event& event) {
  counts_.add(event);
  if (events_file_) events_stream_ << events::record_of(event, ++events_written_, false) << '\n';
}

void EventFiles::finish(bool complete) {
  if (!has_looked_ && !complete) return;
  const auto close = [&](AtomicFile& file, std::ofstream& stream) {
    stream.close();
    if (!stream) throw Error("cannot write {}: {}", file.path().string(), last_system_error());
    commit_results(file, complete);
  };
  if (events_file_) close(*events_file_, events_stream_);
  if (!counts_file_) return;
  std::ofstream stream(counts_file_->draft(), std::ios::binary);
  stream << counts_.csv(has_clock_ ? events::local_text : elapsed_text);
  close(*counts_file_, stream);
}

}  // namespace stillwatch::pipeline
