#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "stillwatch/core/region.h"
#include "stillwatch/distill/learning.h"
#include "stillwatch/distill/student.h"
#include "stillwatch/track/tracker.h"

namespace stillwatch::distill {

/// A training sample: a frame's changes, with pseudo-labels from the teacher and the tracker. Boxes are in the working
/// image.
struct PseudoLabelledFrame {
  Changes changes;
  /// The labelled objects that stand out from the background.
  std::vector<Object> objects;
  /// Ignore regions: parked objects, unlabelled moving ones, and those that the teacher wavers on.
  std::vector<Box> unsure;
  /// The student agreed poorly with it when it was taken.
  bool hard = false;
};

using PseudoLabels = std::vector<std::shared_ptr<const PseudoLabelledFrame>>;

/// The tracks as a sample, whose `changes` the caller fills in.
PseudoLabelledFrame labels_from(const track::Tracker& tracker);

/// Wipes what the masks cover, since samples are stored and a mask may be there for privacy.
void hide_masked(PseudoLabelledFrame& sample, const std::vector<Region>& masks);
/// Copies, since samples are shared.
PseudoLabels with_masks_hidden(const PseudoLabels& samples, const std::vector<Region>& masks);

int count_objects(std::span<const PseudoLabels::value_type> samples);
size_t count_bytes(const PseudoLabels& samples);
/// Drops samples until the rest fit: every other one, oldest first, so that they still reach far back.
void thin_out(PseudoLabels& samples, size_t most_bytes);

Agreement agreement_on(const PseudoLabelledFrame& sample, const Student& student);
Agreement agreement_on(const PseudoLabels& samples, const Student& student);

}  // namespace stillwatch::distill
