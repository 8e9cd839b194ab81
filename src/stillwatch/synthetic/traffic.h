#pragma once

#include <map>

#include "stillwatch/synthetic/yard.h"

namespace stillwatch::synthetic {

/// A yard that so many of each kind cross, along four lanes and in a random order, each at its own size, angle, light
/// and speed. It lasts as long as they need.
YardOptions traffic(const std::map<Kind, int>& counts, uint64_t seed);

}  // namespace stillwatch::synthetic
