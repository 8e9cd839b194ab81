#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "stillwatch/locate/student/learned.h"
#include "stillwatch/locate/student/school.h"

namespace stillwatch::pipeline {

/// If `options` names a file of `stillwatch learn`, reads it and makes `options` name its teacher instead.
std::shared_ptr<const locate::Learned> take_learned(locate::DetectorOptions& options);

/// A school that logs its news under the camera's `name`. If `keep_in` names a file, each new student is stored there,
/// and the one in it comes before `learned`, which may be null. A file there that cannot be read is left as it is.
std::shared_ptr<locate::School> open_school(const std::string& name, const locate::LearningOptions& options,
                                            const locate::DetectorOptions& teacher, const locate::Learned* learned,
                                            std::filesystem::path keep_in);

/// Where `stillwatch locate` keeps what a live camera has learned. `name` must hold no password.
std::filesystem::path usual_learned_file(const std::string& name, const nets::RuntimeOptions& runtime);

}  // namespace stillwatch::pipeline
