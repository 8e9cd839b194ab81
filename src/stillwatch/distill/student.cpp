#include "stillwatch/distill/student.h"

#include <algorithm>
#include <cmath>

#include "stillwatch/fit/loss.h"

namespace stillwatch::distill {
namespace {

/// Makes regression targets about as large as logits.
constexpr float kMoveScale = 5;
constexpr float kLeastSide = 2;

Box moved_by(const Box& box, std::span<const float> move) {
  const auto part = [&](int i) { return std::clamp(move[i] / kMoveScale, -1.0F, 1.0F); };
  return Box::around({box.centre().x + part(0) * box.width, box.centre().y + part(1) * box.height},
                     std::max(box.width * std::exp(part(2)), kLeastSide),
                     std::max(box.height * std::exp(part(3)), kLeastSide));
}

std::vector<Box> promising(std::vector<Object> objects, float least_score) {
  std::erase_if(objects, [&](const Object& object) { return object.score < least_score; });
  std::vector<Box> boxes;
  for (const Object& object : suppress_overlaps(std::move(objects), 0.75F)) boxes.push_back(object.box);
  return boxes;
}

}  // namespace

std::array<float, 4> move_between(const Box& from, const Box& to) {
  return {kMoveScale * (to.centre().x - from.centre().x) / from.width,
          kMoveScale * (to.centre().y - from.centre().y) / from.height, kMoveScale * std::log(to.width / from.width),
          kMoveScale * std::log(to.height / from.height)};
}

void Student::describe(const Box& box, const Channels& channels, Size frame, bool mirrored,
                       std::span<float> inputs) const {
  channels.describe(box, mirrored, inputs.first(Channels::kFeatures));
  const Box usual = shapes.usual_at(box.centre(), frame);
  // The shape features are few among many, so they are scaled up.
  std::ranges::copy(std::array{2 * std::log(box.width / usual.width), 2 * std::log(box.height / usual.height),
                               2 * std::log(box.width / box.height), mirrored ? 1.0F : 0.0F},
                    inputs.begin() + Channels::kFeatures);
}

std::vector<Object> Student::refine(const std::vector<Box>& boxes, const Channels& channels, Size frame) const {
  fit::Matrix inputs(static_cast<int>(boxes.size()), kInputs);
  for (int i = 0; i < inputs.rows(); ++i) describe(boxes[i], channels, frame, false, inputs[i]);
  const fit::Matrix outputs = head.predict(inputs);
  std::vector<Object> objects;
  for (int i = 0; i < outputs.rows(); ++i) {
    const std::span<const float> row = outputs[i];
    const float score = 1 / (1 + std::exp(row[0] - row[1]));
    if (!std::ranges::all_of(row, [](float value) { return std::isfinite(value); })) continue;
    objects.push_back({moved_by(boxes[i], row.subspan(kFirstMove)), Source::network,
                       labels[fit::arg_max(row.subspan(kFirstLabel))], score});
  }
  return objects;
}

std::vector<Object> Student::detect(const Changes& changes, const std::vector<Box>& hints) const {
  const Channels channels(changes);
  std::vector<Box> boxes = promising(refine(shapes.candidates(changes, channels), channels, changes.size), 0.03F);
  for (const Box& hint : hints) {
    // Halfway to the usual size, or a box that is a little too large feeds on its own answers and keeps growing.
    const Box usual = shapes.usual_at(hint.centre(), changes.size);
    const Box box =
        Box::around(hint.centre(), std::sqrt(hint.width * usual.width), std::sqrt(hint.height * usual.height));
    if (!box.empty() && channels.foreground_share(box) > 0.05F) boxes.push_back(box);
  }
  boxes = promising(refine(boxes, channels, changes.size), 0.1F);
  std::vector<Object> objects = refine(boxes, channels, changes.size);
  for (Object& object : objects) object.box = intersection(object.box, Box::covering(changes.size));
  std::erase_if(objects, [](const Object& object) { return object.score < 0.3F || object.box.empty(); });
  return suppress_overlaps(std::move(objects), 0.3F);
}

}  // namespace stillwatch::distill
