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
/// student is stored there. It resumes from that file, or else from `learned`, which may be null. A damaged file is set
/// aside.
std::shared_ptr<distill::Distiller> make_distiller(const std::string& name, const distill::LearningOptions& options,
                                                   const detect::DetectorOptions& teacher,
                                                   const distill::Learned* learned, std::filesystem::path keep_in);

/// Where `stillwatch locate` keeps what a live camera has learned, by its VideoSource::identity(). Empty for nowhere.
std::filesystem::path usual_learned_file(const std::string& identity);

/// Moves what release 0.1.0 kept in the models folder, which people share, to where usual_learned_file() looks.
void move_learned_files(const nets::RuntimeOptions& runtime);

}  // namespace stillwatch::pipeline
