#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "stillwatch/distill/distiller.h"
#include "stillwatch/distill/learned.h"

namespace stillwatch::pipeline {

/// If `options` names a file of `stillwatch learn`, reads it and makes `options` name its teacher instead.
std::shared_ptr<const distill::Learned> take_learned(detect::DetectorOptions& options);

/// Sets up online knowledge distillation for a camera, logging under its `name`. If `keep_in` names a file, each new
/// student is stored there. It resumes from that file, or else from `learned`, which may be null. A file that cannot be
/// read is left as it is.
std::shared_ptr<distill::Distiller> make_distiller(const std::string& name, const distill::LearningOptions& options,
                                                   const detect::DetectorOptions& teacher,
                                                   const distill::Learned* learned, std::filesystem::path keep_in);

/// Where `stillwatch locate` keeps what a live camera has learned. `name` must hold no password.
std::filesystem::path usual_learned_file(const std::string& name, const nets::RuntimeOptions& runtime);

}  // namespace stillwatch::pipeline
