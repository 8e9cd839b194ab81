#pragma once

#include <span>
#include <vector>

#include "stillwatch/discover/view.h"

namespace stillwatch::discover {

inline constexpr int kOutlineLength = 207;

/// A descriptor of an object's colours, shape and markings, invariant to rotation and scale, and nearly so to lighting.
/// Two views of one kind lie about 0.1 apart, and kinds that differ in shape or colour alone about 0.5 or more.
std::vector<float> outline_of(const Cutout& cutout);

/// Whether the object could be segmented. If not, the outline has only the colours of its box, and all grey things are
/// alike.
inline bool is_traced(std::span<const float> outline) { return outline.back() < 0.1F; }

}  // namespace stillwatch::discover
