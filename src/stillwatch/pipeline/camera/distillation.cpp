#include "stillwatch/pipeline/camera/distillation.h"

#include <spdlog/spdlog.h>

#include "stillwatch/core/error.h"
#include "stillwatch/core/system_paths.h"
#include "stillwatch/nets/store/checksum.h"
#include "stillwatch/pipeline/damaged_files.h"

namespace stillwatch::pipeline {
namespace fs = std::filesystem;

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
  std::error_code unknown;
  if (!keep_in.empty() && fs::exists(keep_in, unknown)) {
    try {
      load_or_set_aside(keep_in, "The camera learns a new detector by itself.",
                        [&] { learned = &kept.emplace(distill::Learned::load(keep_in)); });
    } catch (const NewerFormat& error) {
      spdlog::warn("{}: nothing that it learns will be kept until this file is removed: {}", name, error.what());
    }
    if (!kept && fs::exists(keep_in, unknown)) keep_in.clear();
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

fs::path usual_learned_file(const std::string& identity) {
  const fs::path state = state_folder();
  return state.empty() ? state : state / "learned" / (nets::checksum_of(identity).substr(0, 16) + ".student");
}

void move_learned_files(const nets::RuntimeOptions& runtime) {
  const fs::path state = state_folder();
  if (state.empty()) return;
  const fs::path shared = runtime.folder() / "learned";
  std::error_code failure;
  // The models folder may also be a service's data folder, whose files are named after their cameras.
  if (fs::exists(runtime.folder() / "events.sqlite", failure) || fs::equivalent(runtime.folder(), state, failure))
    return;
  const std::vector<fs::path> files(fs::directory_iterator(shared, failure), {});
  for (const fs::path& file : files) {
    if (file.extension() != ".student") continue;
    try {
      fs::path moved = state / "learned" / file.filename();
      if (fs::exists(moved) && read_file(moved) != read_file(file)) moved += ".earlier";
      write_file(moved, read_file(file), Readers::owner);
      if (fs::remove(file, failure))
        spdlog::info("{} holds cut-outs of passers-by, so it is now {}", file.string(), moved.string());
    } catch (const std::exception& error) {
      spdlog::warn("{} holds cut-outs of passers-by, and stays with the models: {}", file.string(), error.what());
    }
  }
  fs::remove(shared, failure);  // If it is empty.
}

}  // namespace stillwatch::pipeline
