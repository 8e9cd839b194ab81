#include "stillwatch/service/counting.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <format>

#include "stillwatch/core/error.h"
#include "stillwatch/events/clock.h"
#include "stillwatch/media/inputs.h"
#include "stillwatch/pipeline/formats/results_file.h"
#include "stillwatch/service/config/overlay.h"
#include "stillwatch/service/config/section.h"
#include "stillwatch/service/store/records.h"

namespace stillwatch::service {
namespace fs = std::filesystem;
namespace {

CameraConfig choose_camera(const Config& config, const CountingOptions& options, const std::string& input) {
  require(!config.cameras.empty(), "{} has no [[camera]]", options.config.string());
  if (options.camera.empty() && config.cameras.size() == 1) return config.cameras.front();
  const std::string name = options.camera.empty() ? fs::path(input).stem().string() : options.camera;
  if (const CameraConfig* camera = config.camera(name)) return *camera;
  require(!options.camera.empty(), "{} has several cameras; choose one with --camera", options.config.string());
  std::vector<std::string> names;
  names.reserve(config.cameras.size());
  for (const CameraConfig& camera : config.cameras) names.push_back(camera.settings.name);
  throw UsageError("{} has no camera \"{}\"{}", options.config.string(), name, suggestion(name, names));
}

void apply(const CameraConfig& camera, pipeline::LocateOptions& options) {
  const auto unless_set = [](auto& value, const auto& usual, const auto& configured) {
    if (value == usual) value = configured;
  };
  const pipeline::LocateOptions usual;
  unless_set(options.selection.classes, usual.selection.classes, camera.settings.classes);
  unless_set(options.selection.confidence, usual.selection.confidence, camera.settings.confidence);
  unless_set(options.selection.min_size, usual.selection.min_size, camera.settings.min_size);
  unless_set(options.tracking.looks, usual.tracking.looks, camera.settings.looks);
  unless_set(options.tracking.budget, usual.tracking.budget, camera.settings.budget);
  std::ranges::copy(camera.layout.ignored(), std::back_inserter(options.selection.masks));
  options.privacy = camera.layout.privacy;
}

void apply(const NetworkConfig& networks, pipeline::LocateOptions& options) {
  if (options.names.empty()) options.names = networks.names;
  if (options.detector.runtime.models_folder.empty()) options.detector.runtime.models_folder = networks.models;
  if (options.detector.name != NetworkConfig().detector) return;
  options.detector.name = networks.detector;
  if (options.detector.family.empty()) options.detector.family = networks.detector_family;
  if (options.detector.labels.empty()) options.detector.labels = networks.labels;
}

std::string elapsed_text(double seconds) {
  const auto minutes = static_cast<int64_t>(seconds / 60);
  return std::format("{:02}:{:02}:00", minutes / 60, minutes % 60);
}

}  // namespace

Counting::Counting(const CountingOptions& options, pipeline::LocateJob& job) {
  require(job.options.method == pipeline::LocateMethod::automatic,
          "--config needs tracks, which --method paper has not");
  require(options.counts.empty() || extension_of(options.counts) == ".csv", "--counts takes a name that ends in .csv");
  require(options.events.empty() || extension_of(options.events) == ".jsonl",
          "--events takes a name that ends in .jsonl");
  const bool counts = !options.counts.empty() || !options.events.empty();
  require(!counts || !job.batch.may_leave_out_inputs(),
          "--counts and --events need every input, so they go with neither --shard nor an --output folder");
  for (const fs::path& output : job.outputs) {
    require(output != options.counts && output != options.events, "{} cannot hold two results", output.string());
  }
  const Config file = read_config(options.config, ReadFor::counting);
  const Config config = Overlay::load(file.data).on_top_of(file);
  camera_ = choose_camera(config, options, job.inputs.front());
  rules_ = config.plain_rules();
  std::erase_if(rules_, [&](const events::Rule& rule) { return !rule.covers(camera_.settings.name); });
  const bool has_places = !camera_.layout.zones.empty() || !camera_.layout.lines.empty();
  require(options.counts.empty() || has_places, "the camera \"{}\" has no line or zone to count at",
          camera_.settings.name);
  if (has_places && !counts) {
    spdlog::info("for what happens at the zones and lines, add --counts FILE.csv or --events FILE.jsonl");
  }
  set_clock(options.start_time, job.inputs.front());
  require(has_clock_ || options.events.empty() ||
              std::ranges::all_of(rules_, [](const auto& rule) { return rule.hours.empty(); }),
          "a rule has hours, so --start-time must say when the footage begins");

  if (!options.counts.empty()) counts_file_.emplace(options.counts);
  if (!options.events.empty()) events_stream_.open(events_file_.emplace(options.events).draft(), std::ios::binary);
  apply(camera_, job.options);
  apply(config.networks, job.options);
  if (counts) job.options.on_look = [this](const Located& located) { add(located); };
}

void Counting::set_clock(const std::string& start_time, const std::string& first_input) {
  follows_clock_ = start_time.empty() && (media::is_url(first_input) || fs::is_character_file(first_input));
  has_clock_ = follows_clock_ || !start_time.empty();
  if (start_time.empty()) return;
  const std::optional<double> time = events::parse_clock(start_time);
  require(time.has_value(), "--start-time takes a date and time such as \"2026-03-01 07:30\", not {}", start_time);
  origin_ = *time;
}

void Counting::add(const Located& located) {
  if (!tracks_ || located.input != input_ || located.time <= time_) {
    if (tracks_) {
      end_input();
      origin_ += std::max(time_, fs::is_regular_file(input_) ? media::Reader(input_).duration() : 0);
    }
    if (follows_clock_) origin_ = events::clock_now() - located.time;
    tracks_.emplace(camera_.settings.name).configure(camera_.layout, rules_);
    input_ = located.input;
    time_ = located.time;
  }
  // A gap is time for which a camera was away.
  const double gap = located.time - std::exchange(time_, located.time);
  const double watched = gap < camera_.settings.timeout / 2 + 1 / camera_.settings.looks ? gap : 0;
  counts_.watched(camera_.settings.name, camera_.layout, origin_ + time_ - watched, origin_ + time_);
  record(tracks_->update(located, origin_ + time_));
}

void Counting::end_input() { record(tracks_->finish()); }

void Counting::record(const std::vector<events::Event>& events) {
  for (const events::Event& event : events) {
    counts_.add(event);
    if (events_file_) events_stream_ << record_of(event, ++events_written_, false) << '\n';
  }
}

void Counting::finish(bool complete) {
  if (!tracks_ && !complete) return;
  if (tracks_) end_input();
  const auto close = [&](AtomicFile& file, std::ofstream& stream) {
    stream.close();
    if (!stream) throw Error("cannot write {}: {}", file.path().string(), last_system_error());
    pipeline::commit_results(file, complete);
  };
  if (events_file_) close(*events_file_, events_stream_);
  if (!counts_file_) return;
  std::ofstream stream(counts_file_->draft(), std::ios::binary);
  stream << counts_.csv(has_clock_ ? events::local_text : elapsed_text);
  close(*counts_file_, stream);
}

}  // namespace stillwatch::service
