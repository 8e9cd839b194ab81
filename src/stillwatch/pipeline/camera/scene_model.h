#pragma once

#include <filesystem>
#include <memory>

#include "stillwatch/scene/model.h"

namespace stillwatch::pipeline {

/// A scene model with its backbone loaded. Cameras share it.
struct SceneModel {
  std::shared_ptr<const scene::Model> model;
  std::shared_ptr<const nets::Backbone> backbone;
  std::filesystem::file_time_type written;

  /// Without the backbone, which the caller may have loaded already.
  static SceneModel read(const std::filesystem::path& file) {
    const auto time = std::filesystem::last_write_time(file);
    return {std::make_shared<scene::Model>(scene::Model::load(file, scene::Model::Part::without_examples)), nullptr,
            time};
  }
};

}  // namespace stillwatch::pipeline
