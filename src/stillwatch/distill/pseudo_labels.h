#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "stillwatch/core/region.h"
#include "stillwatch/distill/learning.h"
#include "stillwatch/distill/student.h"
#include "stillwatch/track/track.h"

namespace stillwatch::distill {

/// A frame's changes, and what the teacher and the tracker made of them. Boxes are in the working image.
struct PseudoLabelledFrame {
  Changes changes;
  /// Those with a name that stand out from the background.
  std::vector<Object> objects;
  /// Where a box is neither right nor wrong: parked things, movers with no name, and what the teacher wavers on.
  std::vector<Box> unsure;
  /// The student of the time got much of it wrong.
  bool mistaken = false;
};

using PseudoLabels = std::vector<std::shared_ptr<const PseudoLabelledFrame>>;

/// The track must have been sighted.
const std::string& label_of(const track::Track& track);

/// A lesson that has no changes yet.
PseudoLabelledFrame labels_from(const track::Tracks& tracks, const track::Motion& motion);

/// Wipes what the masks cover, since lessons are stored and a mask may be there for privacy.
void hide_masked(PseudoLabelledFrame& lesson, const std::vector<Region>& masks);

int count_objects(std::span<const PseudoLabels::value_type> lessons);
size_t count_bytes(const PseudoLabels& lessons);
/// Drops lessons until the rest fit: every other one, oldest first, so that they still reach far back.
void thin_out(PseudoLabels& lessons, size_t most_bytes);

Agreement agreement_on(const PseudoLabelledFrame& lesson, const Student& student);
Agreement agreement_on(const PseudoLabels& lessons, const Student& student);

}  // namespace stillwatch::distill
