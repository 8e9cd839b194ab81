#include "stillwatch/pipeline/learning.h"

#include <spdlog/spdlog.h>

#include "stillwatch/core/error.h"
#include "stillwatch/nets/store/checksum.h"

namespace stillwatch::pipeline {

std::shared_ptr<const locate::Learned> take_learned(locate::DetectorOptions& options) {
  if (!locate::is_learned_file(options.name)) return nullptr;
  require(options.family.empty() && options.labels.empty(),
          "a family and class names go with an ONNX file, not with {}", options.name);
  auto learned = std::make_shared<const locate::Learned>(locate::Learned::load(options.name));
  const locate::DetectorOptions& teacher = learned->teacher;
  if (std::filesystem::path(teacher.name).is_absolute() && !std::filesystem::exists(teacher.name))
    throw Error("{} needs its teacher {}, which is not there", options.name, teacher.name);
  options = {teacher.name, options.runtime, teacher.family, teacher.labels};
  return learned;
}

std::shared_ptr<locate::School> open_school(const std::string& name, const locate::LearningOptions& options,
                                            const locate::DetectorOptions& teacher, const locate::Learned* learned,
                                            std::filesystem::path keep_in) {
  std::optional<locate::Learned> kept;
  try {
    if (!keep_in.empty() && std::filesystem::exists(keep_in)) learned = &kept.emplace(locate::Learned::load(keep_in));
  } catch (const Error& error) {
    spdlog::warn("{}: nothing that it learns will be kept until this file is removed: {}", name, error.what());
    keep_in.clear();
  }
  const auto log = [name](const std::string& news) { spdlog::info("{}: {}", name, news); };
  const auto keep = [name, teacher, keep_in](const locate::Student& student, const locate::Lessons& lessons) {
    try {
      if (!keep_in.empty()) locate::Learned{student, teacher, lessons}.save(keep_in);
    } catch (const Error& error) {
      spdlog::warn("{}: what it has learned is not kept: {}", name, error.what());
    }
  };
  if (learned == nullptr) return std::make_shared<locate::School>(options, std::nullopt, locate::Lessons(), log, keep);
  return std::make_shared<locate::School>(options, learned->student, learned->lessons, log, keep);
}

std::filesystem::path usual_learned_file(const std::string& name, const nets::RuntimeOptions& runtime) {
  return runtime.folder() / "learned" / (nets::checksum_of(name).substr(0, 16) + ".student");
}

}  // namespace stillwatch::pipeline
