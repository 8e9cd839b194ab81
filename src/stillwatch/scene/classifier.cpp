#include "stillwatch/scene/classifier.h"

namespace stillwatch::scene {
namespace {

ClassifyOptions suited_to(const Model& model, ClassifyOptions options) {
  options.glimpses.motion &= model.heads.uses_motion() && options.filter.method != Method::paper;
  return options;
}

}  // namespace

Classifier::Classifier(std::shared_ptr<const Model> model, std::shared_ptr<const nets::Backbone> backbone,
                       const ClassifyOptions& options)
    : model_(std::move(model)),
      options_(suited_to(*model_, options)),
      describer_(std::move(backbone), model_->region),
      glimpser_(options_.glimpses),
      filter_(options.filter, model_->accuracy) {}

std::optional<Reading> Classifier::add(const image::Frame& frame) {
  const std::optional<Glimpse> glimpse = glimpser_.add(frame);
  if (!glimpse) return std::nullopt;
  return read(*glimpse);
}

Reading Classifier::read(const Glimpse& glimpse) {
  const Observation seen = model_->observe(describer_.describe(glimpse), glimpse.frame.time, options_.filter.method);
  return {glimpse.frame.index, seen, Answer::of(seen), filter_.add(seen), filter_.log_fold()};
}

}  // namespace stillwatch::scene
