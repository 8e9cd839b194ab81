#include "stillwatch/pipeline/locator.h"

#include <spdlog/spdlog.h>

#include <cmath>

#include "stillwatch/core/error.h"
#include "stillwatch/core/sampling.h"
#include "stillwatch/media/url.h"
#include "stillwatch/pipeline/camera/distillation.h"

namespace stillwatch::pipeline {
namespace {

/// To the tenth of a pixel that results are written with, so that scores of them in memory and in a file agree.
Box rounded(const Box& box) {
  const auto tenths = [](float value) { return std::round(value * 10) / 10; };
  return {tenths(box.left), tenths(box.top), tenths(box.width), tenths(box.height)};
}

}  // namespace

CameraLocator::CameraLocator(std::string name, locate::Selection selection, std::unique_ptr<locate::Method> method,
                             std::shared_ptr<const DiscoveredNames> names, StageTimes& times,
                             std::shared_ptr<const distill::Distiller> distiller)
    : name_(std::move(name)),
      selection_(std::move(selection)),
      method_(std::move(method)),
      names_(std::move(names)),
      times_(&times),
      distiller_(std::move(distiller)) {
  if (names_) namer_.emplace(names_->describer());
}

Located CameraLocator::look(const image::Frame& frame, bool reported) {
  Located located{name_, frame.index, frame.time, frame.picture->size(), method_->look(frame, reported)};
  for (Object& object : located.objects) object.box = rounded(intersection(object.box, Box::covering(located.size)));
  std::erase_if(located.objects, [](const Object& object) { return object.box.empty(); });
  if (namer_) {
    const auto timing = times_->measure("names");
    namer_->name(located, *frame.picture, reported, names_->recogniser());
  }
  std::erase_if(located.objects, [&](const Object& object) { return !selection_.wants(object, located.size); });
  if (distiller_) located.by_student = distiller_->answering() != nullptr;
  return located;
}

std::optional<distill::LearningStatus> CameraLocator::learning() const {
  return distiller_ ? std::optional(distiller_->status()) : std::nullopt;
}

void CameraLocator::set_masks(std::vector<Region> masks) {
  method_->set_masks(masks);
  selection_.masks = std::move(masks);
}

Locator::Locator(LocateOptions options) : options_(std::move(options)), pool_(options_.detector.runtime.threads) {
  options_.read.rates = {options_.rate};
  options_.tracking.check();
  if (options_.method == LocateMethod::automatic) options_.read.rates.push_back(options_.tracking.looks);
  options_.read.threads = options_.decoder_threads.value_or(pool_.threads());
  options_.read.check();
  options_.paper.check();
  options_.learning.check();
  if (!options_.learned.empty()) options_.learn = options_.learn.value_or(true);
  require(!options_.learn.value_or(false) ||
              (options_.method == LocateMethod::automatic && options_.detector.name != "none"),
          "learning needs --method auto and a detector to learn from");
  // Named here, since a camera that goes on from this file would otherwise only warn of it.
  if (std::filesystem::exists(options_.learned)) distill::Learned::load(options_.learned);
  learned_ = take_learned(options_.detector);
  if (!options_.names.empty()) names_ = std::make_shared<DiscoveredNames>(options_.names, options_.detector.runtime);
  detector_ = detect::load_detector(options_.detector);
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
  return {name,   selection, std::make_unique<locate::TrackingMethod>(options_.tracking, selection, resources, distiller),
          names_, times,     distiller};
}

void Locator::run(const std::string& input, const LocatedSink& sink, const Progress& progress) {
  go_through(input, false, sink, progress);
}

void Locator::run_every_look(const std::string& input, const LocatedSink& sink, const Progress& progress) {
  go_through(input, true, sink, progress);
}

void Locator::go_through(const std::string& input, bool every_look, const LocatedSink& sink, const Progress& progress) {
  const std::string name = media::redacted(input);
  media::Reader reader(input, options_.read);
  locate::Selection selection = options_.selection;
  selection.furnishings = selection.furnishings || reader.is_still();
  Distillation distillation{options_.learn.value_or(reader.is_live()), options_.learned};
  if (distillation.learn && distillation.keep_in.empty() && reader.is_live() && !learned_)
    distillation.keep_in = usual_learned_file(name, options_.detector.runtime);
  CameraLocator camera = start(name, selection, times_, nullptr, distillation);
  Sampler reports(options_.rate, reader.is_still() ? 0 : options_.read.start);
  const auto next_frame = [&] {
    const auto timing = times_.measure("decode");
    return reader.next();
  };
  while (const std::optional<image::Frame> frame = next_frame()) {
    // Ending a camera is no failure, so it goes by ReadOptions::cancelled and not by a Progress that throws.
    if (!reader.is_live()) progress(name, frame->time, std::min(reader.duration(), options_.read.end));
    const bool reported = reports.takes(frame->time);
    const bool nothing_to_go_by = reader.is_still() && !detector_;
    const Located located = nothing_to_go_by ? Located{name, frame->index, frame->time, frame->picture->size(), {}}
                                             : camera.look(*frame, reported);
    if (options_.on_look) options_.on_look(located);
    if (reported || every_look) sink(located, *frame->picture);
  }
  if (reader.dropped() > 0)
    spdlog::info("{}: {} frames came faster than they could be looked at", name, reader.dropped());
}

std::vector<Located> Locator::run(const std::string& input, const Progress& progress) {
  std::vector<Located> results;
  run(input, [&](const Located& located, const image::Picture&) { results.push_back(located); }, progress);
  return results;
}

}  // namespace stillwatch::pipeline
