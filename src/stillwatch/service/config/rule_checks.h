#pragma once

#include <string>
#include <vector>

#include "stillwatch/service/config/config.h"

// A rule that can never fire is refused, by a UsageError that gives its line.
namespace stillwatch::service {

/// For the cameras, zones, lines and directions that the rules name, and whether one camera has them all.
void check_places(const Config& config);
void check_labels(const Config& config, const std::vector<std::string>& labels);
/// Whether each rule's labels pass the `classes` of one of its cameras. `names` are the user's, which may refine any.
void check_classes(const Config& config, const std::vector<std::string>& names);
void check_states(const Config& config, const std::vector<std::string>& states);

}  // namespace stillwatch::service
