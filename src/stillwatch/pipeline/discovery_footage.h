#pragma once

#include <string>

#include "stillwatch/discover/catalogue.h"

namespace stillwatch::pipeline {

/// A file is known by its size and a few parts of its content, so that a copy is not counted twice, and a new recording
/// under an old name is not missed. Other `settings` give other tracks, so they count as new footage.
discover::Footage footage_of_file(const std::string& input, const std::string& settings);

/// Each run of a camera counts as new footage, since its tracks are numbered anew. `name` must hold no password.
discover::Footage footage_of_camera(const std::string& name);

/// Whether the footage is a file that is still where it was, and as it was.
bool is_still_there(const discover::Footage& footage);

}  // namespace stillwatch::pipeline
