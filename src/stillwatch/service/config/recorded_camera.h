#pragma once

#include <filesystem>
#include <string>

#include "stillwatch/pipeline/locate_job.h"

namespace stillwatch::service {

/// The options for a job on the footage of one configured camera, as `stillwatch locate` takes them: the defaults, then
/// the file, then those `given`. Without a `camera`, it is the only one, or the one whose name is the stem of the job's
/// first input.
pipeline::LocateOptions options_of_camera(const std::filesystem::path& file, const std::string& camera,
                                          const pipeline::GivenOptions& given, const pipeline::LocateJob& job);

}  // namespace stillwatch::service
