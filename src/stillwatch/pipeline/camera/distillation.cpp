#include "stillwatch/pipeline/camera/distillation.h"

#include <spdlog/spdlog.h>

#include "stillwatch/core/error.h"
#include "stillwatch/nets/store/checksum.h"

namespace stillwatch::pipeline {

std::shared_ptr<const distill::Learned> take_learned(detect::DetectorOptions& options) {
  if (!distill::is_learned_file(options.name)) return nullptr;
  require(options.family.empty() && options.labels.empty(),
          "a family and class names go with an ONNX file, not with {}", options.name);
  auto learned = std::make_shared<const distill::Learned>(distill::Learned::load(options.name));
  const detect::DetectorOptions& teacher = learned->teacher;
  if (std::filesystem::path(teacher.name).is_absolute() && !std::filesystem::exists(teacher.name))
    throw Error("{} needs its teacher {}, which is not there", options.name, teacher.name);
  options = {teacher.name, options.runtime, teacher.family, teacher.labels};
  return learned;
}

std::shared_ptr<distill::Distiller> make_distiller(const std::string& name, const distill::LearningOptions& options,
                                                   const detect::DetectorOptions& teacher,
                                                   const distill::Learned* learned, std::filesystem::path keep_in) {
  std::optional<distill::Learned> kept;
  try {
    if (!keep_in.empty() && std::filesystem::exists(keep_in)) learned = &kept.emplace(distill::Learned::load(keep_in));
  } catch (const Error& error) {
    spdlog::warn("{}: nothing that it learns will be kept until this file is removed: {}", name, error.what());
    keep_in.clear();
  }
  const auto log = [name](const std::string& message) { spdlog::info("{}: {}", name, message); };
  const auto keep = [name, teacher, keep_in](const distill::Student& student, const distill::PseudoLabels& samples) {
    try {
      if (!keep_in.empty()) distill::Learned{student, teacher, samples}.save(keep_in);
    } catch (const Error& error) {
      spdlog::warn("{}: what it has learned is not kept: {}", name, error.what());
    }
  };
  if (learned == nullptr)
    return std::make_shared<distill::Distiller>(options, std::nullopt, distill::PseudoLabels(), log, keep);
  return std::make_shared<distill::Distiller>(options, learned->student, learned->samples, log, keep);
}

std::filesystem::path usual_learned_file(const std::string& name, const nets::RuntimeOptions& runtime) {
  return runtime.folder() / "learned" / (nets::checksum_of(name).substr(0, 16) + ".student");
}

}  // namespace stillwatch::pipeline
