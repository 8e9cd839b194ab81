#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/command.h"
#include "stillwatch/measure/meter.h"
#include "stillwatch/scene/training.h"

namespace stillwatch::cli {

/// The arguments that the commands for scene states share.
class SceneArguments {
 public:
  /// --method, --rate, --no-motion, --json and the runtime's.
  void declare(Arguments& arguments, const std::string& method_help);
  void declare_data(Arguments& arguments);
  void declare_region(Arguments& arguments);
  /// With the sensors' options, since auto compares by energy.
  void declare_backbone(Arguments& arguments);
  void declare_quality(Arguments& arguments, const std::string& help);
  void declare_window(Arguments& arguments);

  const std::filesystem::path& data() const { return data_; }
  scene::Method method() const { return filter_.method; }
  const scene::FilterOptions& filter() const { return filter_; }
  double quality() const;
  bool json() const;
  scene::LessonOptions reading() const;
  scene::TrainOptions training() const;

  /// Fails now, and not after the work, if `output` cannot be written or is the DATA or the backbone.
  void check_output(const std::filesystem::path& output) const;

 private:
  std::filesystem::path data_;
  scene::FilterOptions filter_;
  scene::LessonOptions reading_;
  std::vector<float> region_;
  std::string backbone_;
  measure::MeterOptions meter_;
  double quality_ = scene::kUsualQuality;
  bool json_ = false;
};

}  // namespace stillwatch::cli
