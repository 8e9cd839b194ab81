#include "stillwatch/pipeline/locator.h"

#include <spdlog/spdlog.h>

#include "stillwatch/core/sampling.h"
#include "stillwatch/locate/paper_method.h"
#include "stillwatch/locate/tracking_method.h"
#include "stillwatch/media/url.h"
#include "stillwatch/pipeline/camera/camera_pipeline.h"
#include "stillwatch/pipeline/camera/discovered_names.h"
#include "stillwatch/pipeline/camera/distillation.h"
#include "stillwatch/pipeline/frame_streams.h"

namespace stillwatch::pipeline {
namespace {

/// Finds nothing. For a still with no detector, where there is no motion to find either.
class NoMethod final : public locate::Method {
 public:
  std::vector<Object> look(const image::Frame& /*frame*/) override { return {}; }
};

/// A frame between two looks gets the objects of the earlier one, each moved on by its velocity.
Located carried_to(const image::Frame& frame, const Located& look, const std::string& input) {
  Located located{input, frame.index, frame.time, frame.picture->size(), {}, look.by_student};
  const auto seconds = static_cast<float>(frame.time - look.time);
  for (Object object : look.objects) {
    const Box moved = object.box.moved(seconds * object.velocity.x, seconds * object.velocity.y);
    object.box = as_reported(moved.rescaled(look.size, located.size), located.size);
    if (!object.box.empty()) located.objects.push_back(std::move(object));
  }
  return located;
}

InputKind kind_of(const media::Reader& reader) {
  if (reader.is_still()) return InputKind::still;
  return reader.is_live() ? InputKind::live : InputKind::recording;
}

}  // namespace

Locator::Locator(LocateOptions options) : options_(std::move(options)), pool_(options_.detector.runtime.threads) {
  options_.check();
  options_.read.rates = {options_.rate};
  if (options_.method == LocateMethod::automatic) options_.read.rates.push_back(options_.tracking.looks);
  options_.read.threads = options_.decoder_threads.value_or(pool_.threads());
  // Loaded only to fail early: a camera that resumes from a damaged file would merely warn.
  if (std::filesystem::exists(options_.learned)) distill::Learned::load(options_.learned);
  learned_ = take_learned(options_.detector);
  if (!options_.names.empty()) names_ = std::make_shared<DiscoveredNames>(options_.names, options_.detector.runtime);
  detector_ = detect::load_detector(options_.detector);
  if (detector_) move_learned_files(options_.detector.runtime);
  check(options_.selection);
}

void Locator::check(const locate::Selection& selection) const {
  selection.check(detector_.get(), names_ ? names_->recogniser()->names() : std::vector<std::string>());
}

CameraLocator Locator::start(const std::string& name, const locate::Selection& selection, StageTimes& times,
                             std::shared_ptr<const detect::Detector> detector, const Distillation& distillation) {
  if (!detector) detector = detector_;
  check(selection);
  const locate::Resources resources{std::move(detector), pool_, times};
  if (options_.method == LocateMethod::paper) {
    return {name, selection, std::make_unique<locate::PaperMethod>(options_.paper, selection.confidence, resources),
            names_, times};
  }
  std::shared_ptr<distill::Distiller> distiller;
  if (resources.detector && (distillation.learn || learned_))
    distiller = make_distiller(name, options_.learning, options_.detector, learned_.get(), distillation.keep_in);
  return {
      name,   selection, std::make_unique<locate::TrackingMethod>(options_.tracking, selection, resources, distiller),
      names_, times,     distiller};
}

CameraPipeline Locator::start_pipeline(const std::string& name, const LocateOptions& camera, InputKind kind,
                                       StageTimes& times, std::shared_ptr<const detect::Detector> detector) {
  const bool live = kind == InputKind::live;
  const bool still = kind == InputKind::still;
  locate::Selection selection = camera.selection;
  selection.furnishings = selection.furnishings || still;
  Distillation distillation{camera.learn.value_or(live || !camera.learned.empty()), camera.learned};
  CameraLocator locator = still && !detector_
                              ? CameraLocator(name, selection, std::make_unique<NoMethod>(), nullptr, times)
                              : start(name, selection, times, std::move(detector), distillation);
  locator.set_budget(camera.tracking.budget);
  // A health check drops the objects of a blind camera. The published method is a baseline, so it keeps them all.
  const bool has_health = !still && options_.method == LocateMethod::automatic;
  return {std::move(locator), has_health ? std::optional(events::Health(camera.frozen_after)) : std::nullopt,
          camera.setup, live, times};
}

void Locator::run(const std::string& input, const LocatedSink& sink, const Progress& progress, EventSink* events) {
  process(input, false, sink, events, progress);
}

void Locator::run_every_look(const std::string& input, const LocatedSink& sink, const Progress& progress) {
  process(input, true, sink, nullptr, progress);
}

void Locator::process(const std::string& input, bool every_look, const LocatedSink& sink, EventSink* events,
                      const Progress& progress) {
  const std::string name = media::redacted(input);
  media::Reader reader(input, options_.read);
  LocateOptions options = options_;
  if (reader.is_live() && options.learn != false && options.learned.empty() && !learned_)
    options.learned = usual_learned_file(media::VideoSource(input).identity());
  CameraPipeline camera = start_pipeline(name, options, kind_of(reader), times_);
  const double start = reader.is_still() ? 0 : options_.read.start;
  Sampler reports(options_.rate, start);
  Sampler looks(options_.method == LocateMethod::automatic ? options_.tracking.looks : options_.rate, start);
  const auto announce = [&](const CameraPipeline::Events& happened) {
    if (events == nullptr) return;
    for (const events::Event& event : happened) events->add(event);
  };
  if (events != nullptr) events->start_input(reader.duration());
  try {
    for (const image::Frame& frame : frames_with_progress(reader, name, options_.read.end, progress, &times_)) {
      const double clock = events != nullptr ? events->advance(frame.time) : frame.time;
      const bool reported = reports.takes(frame.time);
      if (looks.takes(frame.time)) {
        announce(camera.look(frame, clock));
        if (reported || every_look) sink(camera.view().located, *frame.picture);
      } else if (reported && !every_look) {
        sink(carried_to(frame, camera.view().located, name), *frame.picture);
      }
    }
  } catch (const Error&) {
    announce(camera.finish());  // A track is counted when it ends, and partial results keep it.
    throw;
  }
  announce(camera.finish());
  if (camera.view().dropped_while_blind > 0)
    spdlog::info("{}: at times the picture was blind, with hardly an edge, and what moved then was taken for noise",
                 name);
  if (reader.dropped() > 0)
    spdlog::info("{}: {} frames came faster than they could be looked at", name, reader.dropped());
}

std::vector<Located> Locator::run(const std::string& input, const Progress& progress) {
  std::vector<Located> results;
  run(input, [&](const Located& located, const image::Picture&) { results.push_back(located); }, progress);
  return results;
}

}  // namespace stillwatch::pipeline
