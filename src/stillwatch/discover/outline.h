#pragma once

#include <vector>

#include "stillwatch/discover/view.h"

namespace stillwatch::discover {

inline constexpr int kOutlineLength = 206;

/// An object's colours, shape and markings, in numbers that do not change when it turns or grows, and little with the
/// light. Two views of one kind lie about 0.1 apart, and kinds that differ in shape or colour alone about 0.5 or more.
std::vector<float> outline_of(const Cutout& cutout);

}  // namespace stillwatch::discover
