#include "stillwatch/distill/fitting.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "stillwatch/fit/trainer.h"
#include "stillwatch/image/without_ipp.h"

namespace stillwatch::distill {
namespace {

constexpr int kSamplesPerRound = 24;
/// From each sample.
constexpr size_t kJitteredBoxes = 40;
constexpr size_t kCandidates = 24;

/// A rarer label is left to the teacher.
constexpr int kBoxesToLearnLabel = 20;

/// The training target for one box.
struct Target {
  float fit = 0;
  /// The rest holds only for a box that is near an object.
  bool near = false;
  std::array<float, 4> move{};
  int label = 0;
};

float loss_of(const Target& target, std::span<const float> outputs, std::span<float> gradient) {
  const float fit = std::clamp(1 / (1 + std::exp(outputs[0] - outputs[1])), 1e-6F, 1 - 1e-6F);
  gradient[1] = fit - target.fit;
  gradient[0] = -gradient[1];
  const float loss = -target.fit * std::log(fit) - (1 - target.fit) * std::log(1 - fit);
  if (!target.near) return loss;
  return loss +
         fit::huber_loss(outputs.subspan(Student::kFirstMove, 4), target.move, 0.5F, 0.5F,
                         gradient.subspan(Student::kFirstMove, 4)) +
         fit::softmax_loss(outputs.subspan(Student::kFirstLabel), target.label, 0.3F,
                           gradient.subspan(Student::kFirstLabel));
}

Student untrained_student(const PseudoLabels& samples) {
  std::map<std::string, int> counts;
  std::vector<Box> boxes;
  for (const auto& sample : samples) {
    for (const Object& object : sample->objects) {
      ++counts[*object.label];
      boxes.push_back(object.box.rescaled(sample->changes.size, {1, 1}));
    }
  }
  const int most = std::ranges::max(counts | std::views::values);
  std::vector<std::string> labels;
  for (const auto& [label, count] : counts) {
    if (count >= std::min(most, kBoxesToLearnLabel)) labels.push_back(label);
  }
  // The channels are all between 0 and 1 already, so they need no scaling of their own.
  fit::Head head = fit::Head::create(fit::Matrix(1, Student::kInputs),
                                     Student::kFirstLabel + static_cast<int>(labels.size()), {.hidden = {64, 48}});
  std::ranges::fill(head.centre, 0.12F);
  std::ranges::fill(head.scale, 2.0F);
  return {std::move(labels), Shapes(std::move(boxes)), std::move(head)};
}

}  // namespace

struct Fitting::Batch {
  fit::Matrix inputs;
  std::vector<Target> targets;
};

Fitting::Fitting(const PseudoLabels& samples, int rounds) : student_(untrained_student(samples)), rounds_(rounds) {
  add(samples);
}

void Fitting::add(const PseudoLabels& samples) {
  for (const auto& sample : samples) samples_.insert(samples_.end(), sample->hard ? 2 : 1, sample);
}

Box Fitting::jittered(const Box& box, float amount) {
  const auto noise = [&] { return amount * (2 * random_.uniform() - 1); };
  const std::array by{noise(), noise(), noise(), noise()};
  return Box::around({box.centre().x + by[0] * box.width, box.centre().y + 0.7F * by[1] * box.height},
                     box.width * std::exp(by[2]), box.height * std::exp(by[3]));
}

std::vector<Box> Fitting::draw_boxes(const PseudoLabelledFrame& sample, const Channels& channels) {
  std::vector<Box> boxes = student_.shapes.candidates(sample.changes, channels);
  random_.shuffle(boxes);
  boxes.resize(std::min(boxes.size(), kCandidates));
  std::vector<Box> moved = boxes;
  for (int pass = 0; pass < 2 && round_ > 1; ++pass) {
    const std::vector<Object> refined = student_.refine(moved, channels, sample.changes.size);
    moved.clear();
    for (const Object& object : refined) {
      if (object.score > 0.03F) moved.push_back(object.box);
    }
    boxes.append_range(moved);
  }
  for (size_t i = 0; i < std::min(kJitteredBoxes, 16 * sample.objects.size()); ++i)
    boxes.push_back(jittered(sample.objects[random_.next() % sample.objects.size()].box, i % 2 == 0 ? 0.15F : 0.45F));
  return boxes;
}

void Fitting::add_examples(const PseudoLabelledFrame& sample, Batch& batch) {
  const Channels channels(sample.changes);
  std::array<float, Student::kInputs> inputs{};
  for (const Box& box : draw_boxes(sample, channels)) {
    const auto nearest =
        std::ranges::max_element(sample.objects, {}, [&](const Object& one) { return iou(one.box, box); });
    const float overlap = nearest != sample.objects.end() ? iou(nearest->box, box) : 0;
    if (std::ranges::any_of(sample.unsure, [&](const Box& other) { return iou(other, box) > std::max(overlap, 0.3F); }))
      continue;
    const bool mirrored = random_.next() % 2 == 0;
    // The target rises from 0 at an IoU of 0.3 to 1 at 0.7, so that a score of 0.5 means an IoU of 0.5.
    Target target{std::clamp((overlap - 0.3F) / 0.4F, 0.0F, 1.0F), overlap > 0.25F};
    if (target.near) {
      target.label = static_cast<int>(std::ranges::find(student_.labels, *nearest->label) - student_.labels.begin());
      if (target.label == std::ssize(student_.labels)) continue;
      target.move = move_between(box, nearest->box);
      if (mirrored) target.move[0] = -target.move[0];
    }
    student_.describe(box, channels, sample.changes.size, mirrored, inputs);
    batch.inputs.append(inputs);
    batch.targets.push_back(target);
  }
}

void Fitting::run_round(ThreadPool& pool) {
  const image::WithoutIpp without_ipp;
  Batch batch;
  for (int i = 0; i < kSamplesPerRound; ++i) add_examples(*samples_[random_.next() % samples_.size()], batch);
  const float left = 1 - static_cast<float>(round_) / rounds_;
  const fit::Loss loss = [&](int example, std::span<const float> outputs, std::span<float> gradient) {
    return loss_of(batch.targets[example], outputs, gradient);
  };
  fit::train(student_.head, batch.inputs, loss,
             {.epochs = 1, .weight_decay = 3e-4F, .batch = 64, .learning_rate = 2e-3F * left, .seed = random_.next()},
             pool);
  ++round_;
}

}  // namespace stillwatch::distill
