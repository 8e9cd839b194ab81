#include "stillwatch/pipeline/discovered_names.h"

namespace stillwatch::pipeline {

DiscoveredNames::DiscoveredNames(std::filesystem::path folder, const nets::RuntimeOptions& runtime)
    : folder_(std::move(folder)),
      recogniser_(std::make_shared<discover::Recogniser>(TensorFile(folder_ / "names.model", {"names", 1}))),
      describer_(runtime) {}

std::shared_ptr<const discover::Recogniser> DiscoveredNames::recogniser() const {
  const std::lock_guard lock(mutex_);
  return recogniser_;
}

}  // namespace stillwatch::pipeline
