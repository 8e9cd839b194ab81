#include "stillwatch/pipeline/locator.h"

#include <spdlog/spdlog.h>

#include <cmath>

#include "stillwatch/core/sampling.h"
#include "stillwatch/media/url.h"

namespace stillwatch::pipeline {
namespace {

/// To the tenth of a pixel that results are written with, so that scores of them in memory and in a file agree.
Box rounded(const Box& box) {
  const auto tenths = [](float value) { return std::round(value * 10) / 10; };
  return {tenths(box.left), tenths(box.top), tenths(box.width), tenths(box.height)};
}

}  // namespace

Locator::Locator(LocateOptions options) : options_(std::move(options)), pool_(options_.detector.runtime.threads) {
  options_.read.rates = {options_.rate};
  options_.tracking.check();
  if (options_.method == LocateMethod::automatic) options_.read.rates.push_back(options_.tracking.looks);
  options_.read.threads = pool_.threads();
  options_.read.check();
  options_.paper.check();
  detector_ = locate::load_detector(options_.detector);
  options_.selection.check(detector_.get());
}

std::unique_ptr<locate::Method> Locator::start_method(bool still) {
  const locate::Resources resources{detector_, pool_, times_};
  locate::Selection selection = options_.selection;
  if (options_.method == LocateMethod::paper) {
    return std::make_unique<locate::PaperMethod>(options_.paper, selection.confidence, resources);
  }
  // In a still nothing comes or goes, so furniture counts as much as people.
  if (still && detector_ && selection.classes.empty()) selection.classes = detector_->labels();
  return std::make_unique<locate::TrackingMethod>(options_.tracking, selection, resources);
}

void Locator::run(const std::string& input, const LocatedSink& sink, const Progress& progress) {
  const std::string name = media::redacted(input);
  media::Reader reader(input, options_.read);
  const std::unique_ptr<locate::Method> method = start_method(reader.is_still());
  Sampler reports(options_.rate, reader.is_still() ? 0 : options_.read.start);
  const auto next_frame = [&] {
    const auto timing = times_.measure("decode");
    return reader.next();
  };
  while (const std::optional<image::Frame> frame = next_frame()) {
    // Ending a camera is no failure, so it goes by ReadOptions::cancelled and not by a Progress that throws.
    if (!reader.is_live()) progress(name, frame->time, std::min(reader.duration(), options_.read.end));
    const bool reported = reports.takes(frame->time);
    Located located{name, frame->index, frame->time, frame->picture->size(), method->look(*frame, reported)};
    if (!reported) continue;
    for (Object& object : located.objects) object.box = rounded(intersection(object.box, Box::covering(located.size)));
    std::erase_if(located.objects, [&](const Object& object) {
      return object.box.empty() || !options_.selection.wants(object, located.size);
    });
    sink(located, *frame->picture);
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
