#include <format>
#include <list>

#include "cli/batch_arguments.h"
#include "cli/scene_summary.h"
#include "cli/terminal.h"
#include "stillwatch/core/error.h"
#include "stillwatch/media/url.h"
#include "stillwatch/pipeline/batch/bad_inputs.h"
#include "stillwatch/pipeline/formats/scene_formats.h"
#include "stillwatch/pipeline/scene_job.h"

namespace stillwatch::cli {
namespace {

/// Prints each change of state as it comes, and each input's verdict.
class StatePrinter {
 public:
  void add(const pipeline::BatchInput& input, const std::string& name, const scene::Reading& reading,
           const scene::Model& model) {
    if (&input != input_) finish();
    const scene::Answer& answer = reading.steady;
    const std::string& label = model.name_of(answer.state);
    const double time = reading.observation.time;
    if (frames_ == 1) print_line(std::format("{}  {:7.1f} s  {}", name, first_time_, label_));
    if (frames_ > 0 && label != label_) print_line(std::format("{}  {:7.1f} s  {}", name, time, label));
    if (frames_++ == 0) first_time_ = time;
    input_ = &input;
    label_ = label;
    verdict_ = std::format("{}: {}{}", name, label, answer.state ? " (" + percent(answer.confidence()) + ")" : "");
  }

  void finish() {
    if (std::exchange(frames_, 0) > 0) print_line(verdict_);
  }

 private:
  const pipeline::BatchInput* input_ = nullptr;
  int64_t frames_ = 0;
  double first_time_ = 0;
  std::string label_;
  std::string verdict_;
};

class Classify final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.add("INPUT", job_.inputs, "Videos, images, folders of them, camera URLs or V4L2 devices").required();
    arguments.add("--model", model_, "A file that train wrote").required();
    batch_.declare(arguments, "A .jsonl, .json or .csv file");
    use_terminal_defaults(job_.runtime);
    arguments.add(job_.fields());
    arguments.json(json_);
  }

  void run() override {
    job_.read.cancelled = interrupted;
    job_.batch = batch_.options(job_.fields(), kVersion1ClassifyDefaults);
    job_.model = std::make_shared<scene::Model>(scene::Model::load(model_, scene::Model::Part::without_examples));
    if (!job_.batch.folder.empty()) job_.batch.settings.add({{.name = "model", .value = &model_, .names_input = true}});
    std::list<pipeline::ReadingsFile> files;
    for (const std::filesystem::path& path : batch_.files()) {
      std::error_code absent;
      require(!std::filesystem::equivalent(model_, path, absent), "--output would replace the model");
      files.emplace_back(path, *job_.model);
    }

    const bool json = wants_json(json_);
    StatePrinter printer;
    const auto sink = [&](const pipeline::BatchInput& input, const scene::Reading& result) {
      const std::string name = media::redacted(input.path);
      for (pipeline::ReadingsFile& file : files) file.add(name, result);
      json ? print_line(pipeline::json_line(name, result, *job_.model)) : printer.add(input, name, result, *job_.model);
    };
    const std::vector<std::string> failures = pipeline::run_job(job_, sink, show_progress);
    printer.finish();
    for (pipeline::ReadingsFile& file : files) file.finish(failures.empty());
    pipeline::throw_if_any(failures);
  }

 private:
  pipeline::ClassifyJob job_;
  std::filesystem::path model_;
  BatchArguments batch_;
  bool json_ = false;
};

const Registered<Classify> kClassify("classify", "Tell the state of a scene");

}  // namespace
}  // namespace stillwatch::cli
