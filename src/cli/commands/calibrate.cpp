#include <spdlog/spdlog.h>

#include <format>
#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "cli/terminal.h"
#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/core/json.h"
#include "stillwatch/core/text.h"
#include "stillwatch/pipeline/calibration/calibration.h"

namespace stillwatch::cli {
namespace {

Json describe(const pipeline::Agreement& agreement) {
  const auto or_null = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  return {{"agreement", or_null(agreement.f1())},
          {"mean_iou", or_null(agreement.mean_iou())},
          {"boxes", agreement.boxes},
          {"fp32_boxes", agreement.reference_boxes}};
}

std::vector<std::string> row_of(const std::string& name, const pipeline::Agreement& agreement) {
  return {name, agreement.f1() ? std::format("{:.1f} %", *agreement.f1()) : "-",
          agreement.mean_iou() ? std::format("{:.3f}", *agreement.mean_iou()) : "-", std::to_string(agreement.boxes),
          std::to_string(agreement.reference_boxes)};
}

class Calibrate final : public Command {
 public:
  void declare(Arguments& arguments) override {
    pipeline::FrameSampling& sampling = options_.sampling;
    arguments.add("INPUT", sampling.inputs, "Videos, stills, folders or a camera").required();
    arguments.add("--output", output_, "The file to write, which then serves as --detector").required();
    arguments.add("--detector", options_.detector, "A built-in detector, or a calibration or an export of one");
    arguments.add("--frames", sampling.frames, "How many frames to take; one in four is held out for checking");
    arguments.add("--start", sampling.start, "Seconds to skip");
    arguments.add("--end", sampling.end, "Seconds at which to stop");
    arguments.runtime(options_.runtime);
    arguments.json(json_);
  }

  void run() override {
    for (const std::string& input : options_.sampling.inputs) {
      std::error_code ignored;
      require(!std::filesystem::equivalent(input, output_, ignored), "--output would overwrite the input {}", input);
    }
    {
      const AtomicFile writable(output_);
    }  // Fails now, and not after a minute's work, if it cannot be written.
    const pipeline::CalibrationReport report = pipeline::calibrate(options_);
    nets::write_calibration(report.calibration, output_);
    const bool built_in_better = report.built_in.better_than(report.calibrated);
    if (wants_json(json_)) {
      const Json record{{"output", output_.string()},
                        {"detector", report.calibration.network->name},
                        {"calibration_frames", report.calibration_frames},
                        {"held_out_frames", report.held_out_frames},
                        {"float_parts", report.calibration.float_parts},
                        {"calibrated", describe(report.calibrated)},
                        {"built_in", describe(report.built_in)},
                        {"built_in_is_better", built_in_better}};
      print_line(json_text(record));
    } else {
      print_summary(report);
    }
    if (report.calibrated.reference_boxes == 0) {
      spdlog::warn(
          "the detector finds nothing in the held-out frames, so the calibration is unchecked: use footage with "
          "objects in it");
    } else if (built_in_better) {
      spdlog::warn("the built-in ranges do better on this footage: leave out --detector {}", output_.string());
    }
  }

 private:
  void print_summary(const pipeline::CalibrationReport& report) const {
    const std::vector<std::string>& parts = report.calibration.float_parts;
    print_line(std::format("Calibrated {} on {} frames, with {} left in float. Against FP32 on {} other frames:",
                           report.calibration.network->name, report.calibration_frames,
                           parts.empty() ? "no further part" : join(parts, ", "), report.held_out_frames));
    print_table({{"INT8 with", "agreement", "mean IoU", "boxes", "FP32's boxes"},
                 row_of("these ranges", report.calibrated),
                 row_of("built-in ranges", report.built_in)});
    print_line(std::format("Wrote {0}. To use it: stillwatch locate INPUT --detector {0}", output_.string()));
  }

  pipeline::CalibrateOptions options_;
  std::filesystem::path output_;
  bool json_ = false;
};

const Registered<Calibrate> kCalibrate("calibrate", "Fit the detector's INT8 ranges to your own footage");

}  // namespace
}  // namespace stillwatch::cli
