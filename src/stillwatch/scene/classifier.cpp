#include "stillwatch/scene/classifier.h"

namespace stillwatch::scene {
namespace {

ClassifyOptions suited_to(const Model& model, ClassifyOptions options) {
  options.frame_pairs.motion &= model.heads.uses_motion() && options.filter.method != Method::paper;
  return options;
}

}  // namespace

Classifier::Classifier(std::shared_ptr<const Model> model, std::shared_ptr<const nets::Backbone> backbone,
                       const ClassifyOptions& options)
    : model_(std::move(model)),
      options_(suited_to(*model_, options)),
      describer_(std::move(backbone), model_->region),
      sampler_(options_.frame_pairs),
      filter_(options.filter, model_->accuracy) {}

std::optional<Reading> Classifier::add(const image::Frame& frame) {
  const std::optional<FramePair> pair = sampler_.add(frame);
  if (!pair) return std::nullopt;
  return read(*pair);
}

Reading Classifier::read(const FramePair& pair) {
  const Observation seen = model_->observe(describer_.describe(pair), pair.frame.time, options_.filter.method);
  return {pair.frame.index, seen, Answer::of(seen), filter_.add(seen), filter_.log_fold()};
}

}  // namespace stillwatch::scene
