#pragma once

#include <span>
#include <vector>

#include "stillwatch/discover/view.h"

namespace stillwatch::discover {

inline constexpr int kOutlineLength = 207;

/// An object's colours, shape and markings, in numbers that do not change when it turns or grows, and little with the
/// light. Two views of one kind lie about 0.1 apart, and kinds that differ in shape or colour alone about 0.5 or more.
std::vector<float> outline_of(const Cutout& cutout);

/// Whether the object could be told from its ground. If not, the outline has only the colours of its box, and all grey
/// things are alike.
inline bool is_traced(std::span<const float> outline) { return outline.back() < 0.1F; }

}  // namespace stillwatch::discover
