#include "stillwatch/service/teaching/label_queue.h"

#include <spdlog/spdlog.h>

#include "stillwatch/core/error.h"
#include "stillwatch/scene/classifier.h"
#include "stillwatch/service/teaching/frame_file.h"

namespace stillwatch::service {

StatePrediction predict_state(const scene::FramePair& pair, const pipeline::SceneModel& scene) {
  const scene::Reading reading = scene::Classifier(scene.model, scene.backbone).read(pair);
  return {scene.model->name_of(reading.own.state), reading.own.confidence()};
}

void LabelQueue::follow(const LabelSet& label_set, const LabelSetFolder& folder, const std::vector<Region>& privacy) {
  queue_.reset();
  std::map<int, cv::Mat> known = std::exchange(sketches_, {});
  for (const LabelSet::Frame& frame : label_set.frames) {
    try {
      if (!known.contains(frame.id))
        known[frame.id] = sketch_of(read_miniature(folder.frame(frame.id), privacy), label_set.region);
      sketches_[frame.id] = known[frame.id];
    } catch (const Error& error) {
      spdlog::debug("left out: {}", error.what());
    }
  }
  std::erase_if(predictions_, [&](const auto& entry) { return !sketches_.contains(entry.first); });
}

std::optional<int> LabelQueue::unclassified(const LabelSet& label_set) const {
  for (const LabelSet::Frame& frame : label_set.frames) {
    if (frame.state.empty() && sketches_.contains(frame.id) && !predictions_.contains(frame.id)) return frame.id;
  }
  return std::nullopt;
}

LabelQueue::Parts LabelQueue::parts_of(const LabelSet& label_set) const {
  Parts parts;
  for (const LabelSet::Frame& frame : label_set.frames) {
    if (!sketches_.contains(frame.id)) continue;
    const float doubt = predictions_.contains(frame.id) ? 1 - predictions_.at(frame.id).confidence : 1;
    (frame.state.empty() ? parts.waiting : parts.labelled).push_back({sketches_.at(frame.id), doubt});
    if (frame.state.empty()) parts.waiting_ids.push_back(frame.id);
  }
  return parts;
}

LabelQueue::Admission LabelQueue::admit(const Sketch& fresh, const LabelSet& label_set) const {
  const Parts parts = parts_of(label_set);
  if (parts.waiting.size() < kWaiting) return {true};
  const std::optional<size_t> index = displaced_by(fresh, parts.waiting, parts.labelled);
  return index ? Admission{true, parts.waiting_ids[*index]} : Admission{};
}

std::vector<int> LabelQueue::queue(const LabelSet& label_set) const {
  if (queue_) return *queue_;
  const Parts parts = parts_of(label_set);
  std::vector<size_t> order = varied_order(parts.waiting, parts.labelled);
  // Uncertainty is rounded to whole per cents, so that diversity still orders the frames that the model is sure of.
  std::ranges::stable_sort(order, {}, [&](size_t i) {
    return std::pair(!predictions_.contains(parts.waiting_ids[i]), -std::lround(100 * parts.waiting[i].doubt));
  });
  std::vector<int> ids(order.size());
  std::ranges::transform(order, ids.begin(), [&](size_t i) { return parts.waiting_ids[i]; });
  return queue_.emplace(std::move(ids));
}

}  // namespace stillwatch::service
