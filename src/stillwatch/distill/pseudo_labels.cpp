#include "stillwatch/distill/pseudo_labels.h"

#include <algorithm>
#include <opencv2/core.hpp>

#include "stillwatch/core/assignment.h"
#include "stillwatch/image/blanking.h"

namespace stillwatch::distill {
namespace {

constexpr float kLeastForeground = 0.15F;
/// Bytes counted for a sample besides its pixels, so that the number of empty ones is bounded too.
constexpr size_t kSampleOverhead = 16384;

size_t bytes_of(const PseudoLabelledFrame& sample) { return kSampleOverhead + sample.changes.bytes(); }

}  // namespace

PseudoLabelledFrame labels_from(const track::Tracker& tracker) {
  const track::Motion& motion = tracker.motion();
  PseudoLabelledFrame sample;
  for (const track::Track& track : tracker.tracks()) {
    const Box box = intersection(track.box(), Box::covering(motion.size()));
    if (box.width < 2 || box.height < 2) continue;
    const bool is_fresh = track.measured_at == motion.time && track.history.misses == 0 &&
                          (track.outline.seen_at == motion.time ||
                           motion.time - track.history.seen_at < tracker.parameters().recheck_seconds);
    if (track.is_named(tracker.parameters()) && is_fresh && track.state != track::State::parked &&
        track::share_set(motion.foreground, box) > kLeastForeground) {
      sample.objects.push_back({box, Source::network, track.label(), 1});
    } else if (track.is_reported() || (track.history.mean_margin > 0 && track.state != track::State::lost)) {
      sample.unsure.push_back(box);
    }
  }
  return sample;
}

void hide_masked(PseudoLabelledFrame& sample, const std::vector<Region>& masks) {
  if (masks.empty()) return;
  cv::Mat shown(sample.changes.size.height, sample.changes.size.width, CV_8U, cv::Scalar(255));
  image::blank(shown, masks);
  for (Patch& patch : sample.changes.patches) {
    const cv::Mat hidden = shown(patch.area) == 0;
    patch.grey.setTo(0, image::resized(hidden, image::size_of(patch.grey)));
    patch.difference.setTo(128, hidden);
    patch.marks.setTo(0, hidden);
  }
  std::erase_if(sample.objects, [&](const Object& object) {
    const bool is_cut = track::share_set(shown, object.box) < 0.9F;
    if (is_cut) sample.unsure.push_back(object.box);
    return is_cut;
  });
}

PseudoLabels with_masks_hidden(const PseudoLabels& samples, const std::vector<Region>& masks) {
  PseudoLabels hidden;
  for (const auto& sample : samples) {
    PseudoLabelledFrame copy = *sample;
    for (Patch& patch : copy.changes.patches) {
      for (cv::Mat* plane : {&patch.grey, &patch.difference, &patch.marks}) *plane = plane->clone();
    }
    hide_masked(copy, masks);
    hidden.push_back(std::make_shared<const PseudoLabelledFrame>(std::move(copy)));
  }
  return hidden;
}

int count_objects(std::span<const PseudoLabels::value_type> samples) {
  size_t count = 0;
  for (const auto& sample : samples) count += sample->objects.size();
  return static_cast<int>(count);
}

size_t count_bytes(const PseudoLabels& samples) {
  size_t bytes = 0;
  for (const auto& sample : samples) bytes += bytes_of(*sample);
  return bytes;
}

void thin_out(PseudoLabels& samples, size_t most_bytes) {
  size_t bytes = count_bytes(samples);
  for (size_t next = 1; bytes > most_bytes && samples.size() > 1; ++next) {
    if (next >= samples.size()) next = 1;
    bytes -= bytes_of(*samples[next]);
    samples.erase(samples.begin() + static_cast<std::ptrdiff_t>(next));
  }
}

void Agreement::add(const Agreement& other, double kept) {
  shared = kept * shared + other.shared;
  teachers = kept * teachers + other.teachers;
  students = kept * students + other.students;
}

Agreement agreement_on(const PseudoLabelledFrame& sample, const Student& student) {
  std::vector<Object> found = student.detect(sample.changes);
  std::erase_if(found, [](const Object& object) { return object.score < Student::kThreshold; });
  const auto gain = [&](int i, int j) {
    const float overlap = iou(found[i].box, sample.objects[j].box);
    return overlap >= 0.5F && track::is_person(*found[i].label) == track::is_person(*sample.objects[j].label) ? overlap
                                                                                                              : 0;
  };
  const std::vector<Match> matches =
      best_assignment(static_cast<int>(found.size()), static_cast<int>(sample.objects.size()), gain);
  Agreement agreement{static_cast<double>(matches.size()), static_cast<double>(sample.objects.size())};
  for (int i = 0; i < std::ssize(found); ++i) {
    const bool excused =
        std::ranges::any_of(sample.unsure, [&](const Box& box) { return iou(found[i].box, box) > 0.3F; });
    if (!excused || std::ranges::contains(matches, i, &Match::row)) ++agreement.students;
  }
  return agreement;
}

Agreement agreement_on(const PseudoLabels& samples, const Student& student) {
  Agreement total;
  for (const auto& sample : samples) total.add(agreement_on(*sample, student));
  return total;
}

}  // namespace stillwatch::distill
