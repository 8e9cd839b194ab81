#include "stillwatch/locate/tracking_method.h"

#include "stillwatch/core/error.h"
#include "stillwatch/locate/tracking/attention.h"
#include "stillwatch/locate/tracking/tracker.h"

namespace stillwatch::locate {

void TrackingOptions::check() const {
  require(budget > 0, "--budget must be above 0");
  require(looks > 0 && looks <= 1000, "--looks must be above 0 and at most 1000");
}

TrackingMethod::TrackingMethod(const TrackingOptions& options, Selection selection, Resources resources)
    : options_(options),
      selection_(std::move(selection)),
      resources_(std::move(resources)),
      bar_(selection_.confidence.value_or(resources_.detector ? resources_.detector->usual_threshold() : 1),
           selection_.confidence.has_value()) {
  options.check();
}

TrackingMethod::~TrackingMethod() = default;

std::vector<Object> TrackingMethod::look(const image::Frame& frame, bool reported) {
  if (const Size size = frame.picture->size(); !tracker_ || tracker_->picture_size() != size) {
    tracker_ = std::make_unique<Tracker>(size, tracker_ ? tracker_->last_id() : 0, resources_.pool, resources_.times);
    if (resources_.detector)
      attention_ = std::make_unique<Attention>(*resources_.detector, size, tracker_->working_size());
  }
  tracker_->advance(frame, selection_);
  if (attention_) {
    if (tracker_->motion().restarted) attention_->request_survey();
    std::optional<Mosaic> mosaic =
        attention_->plan(tracker_->tracks(), tracker_->restlessness(), frame.time, reported, options_.budget);
    if (mosaic) ask(*mosaic, *frame.picture);
  }
  return tracker_->finish();
}

void TrackingMethod::ask(const Mosaic& mosaic, const image::Picture& picture) {
  const auto timing = resources_.times.measure("network");
  const Size working = tracker_->working_size();
  std::vector<Object> objects =
      mosaic.to_picture(resources_.detector->detect(mosaic.render(picture), bar_.least_useful_score()));
  for (Object& object : objects) object.box = object.box.rescaled(picture.size(), working);
  const auto pixels_shown = [&](const Box& box) {
    const Box shown = box.rescaled(working, picture.size());
    return size_of(shown) * mosaic.scale_at(shown);
  };
  tracker_->apply({tidy_sightings(std::move(objects), selection_), pixels_shown}, bar_);
}

}  // namespace stillwatch::locate
