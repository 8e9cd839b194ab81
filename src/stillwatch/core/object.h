#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stillwatch/core/geometry.h"

namespace stillwatch {

enum class Source { network, motion };

inline std::string_view name_of(Source source) { return source == Source::network ? "network" : "motion"; }

/// Stands in rules, filters and counts for things with no label.
inline constexpr std::string_view kUnnamed = "unnamed";

/// One thing seen in one frame.
struct Object {
  Box box;
  Source source = Source::network;
  std::optional<std::string> label;
  float score = 0;
  std::optional<int> track;
  /// Of a track, in pixels a second.
  Point velocity;
  /// What the detector calls it, where `label` is a name of the user's that refines that.
  std::optional<std::string> detected_as;

  /// Whether rules and filters that ask for `kind` mean it.
  bool is_a(std::string_view kind) const { return label ? label == kind || detected_as == kind : kind == kUnnamed; }
};

/// The object's JSON, as it appears in every output record.
std::string object_json(const Object& object);

/// All that was found in one reported frame: a line of `stillwatch locate`.
struct Located {
  std::string input;
  int64_t frame = 0;
  double time = 0;
  Size size;
  std::vector<Object> objects;
  /// True if the student (the camera's own small detector) gave the boxes, false if the teacher did. Unset without a
  /// student.
  std::optional<bool> by_student;
};

/// Non-maximum suppression, whatever the labels: keeps, best score first, each object whose IoU with every one already
/// kept is at most `max_iou`.
std::vector<Object> suppress_overlaps(std::vector<Object> objects, float max_iou);

}  // namespace stillwatch
