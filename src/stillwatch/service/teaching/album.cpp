#include "stillwatch/service/teaching/album.h"

#include <spdlog/spdlog.h>

#include "stillwatch/core/error.h"
#include "stillwatch/service/teaching/frame_file.h"

namespace stillwatch::service {

Verdict verdict_on(const scene::Glimpse& glimpse, const SceneModel& scene) {
  const scene::Reading reading = scene::Classifier(scene.model, scene.backbone).read(glimpse);
  return {scene.model->name_of(reading.own.state), reading.own.confidence()};
}

void Album::follow(const Course& course, const CourseFolder& folder) {
  queue_.reset();
  std::map<int, cv::Mat> known = std::exchange(sketches_, {});
  for (const Course::Frame& frame : course.frames) {
    try {
      if (!known.contains(frame.id)) known[frame.id] = sketch_of(read_miniature(folder.frame(frame.id)), course.region);
      sketches_[frame.id] = known[frame.id];
    } catch (const Error& error) {
      spdlog::debug("left out: {}", error.what());
    }
  }
  std::erase_if(verdicts_, [&](const auto& entry) { return !sketches_.contains(entry.first); });
}

std::optional<int> Album::unjudged(const Course& course) const {
  for (const Course::Frame& frame : course.frames) {
    if (frame.state.empty() && sketches_.contains(frame.id) && !verdicts_.contains(frame.id)) return frame.id;
  }
  return std::nullopt;
}

Album::Parts Album::parts_of(const Course& course) const {
  Parts parts;
  for (const Course::Frame& frame : course.frames) {
    if (!sketches_.contains(frame.id)) continue;
    const float doubt = verdicts_.contains(frame.id) ? 1 - verdicts_.at(frame.id).confidence : 1;
    (frame.state.empty() ? parts.waiting : parts.labelled).push_back({sketches_.at(frame.id), doubt});
    if (frame.state.empty()) parts.waiting_ids.push_back(frame.id);
  }
  return parts;
}

Album::Admission Album::admit(const Sketch& fresh, const Course& course) const {
  const Parts parts = parts_of(course);
  if (parts.waiting.size() < kWaiting) return {true};
  const std::optional<size_t> index = displaced_by(fresh, parts.waiting, parts.labelled);
  return index ? Admission{true, parts.waiting_ids[*index]} : Admission{};
}

std::vector<int> Album::queue(const Course& course) const {
  if (queue_) return *queue_;
  const Parts parts = parts_of(course);
  std::vector<size_t> order = varied_order(parts.waiting, parts.labelled);
  // By whole per cents, so that among frames that it is sure of variety still decides.
  std::ranges::stable_sort(order, {}, [&](size_t i) {
    return std::pair(!verdicts_.contains(parts.waiting_ids[i]), -std::lround(100 * parts.waiting[i].doubt));
  });
  std::vector<int> ids(order.size());
  std::ranges::transform(order, ids.begin(), [&](size_t i) { return parts.waiting_ids[i]; });
  return queue_.emplace(std::move(ids));
}

}  // namespace stillwatch::service
