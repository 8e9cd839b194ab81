#include <format>
#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "cli/terminal.h"
#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/core/json.h"
#include "stillwatch/nets/network.h"
#include "stillwatch/nets/store/weight_store.h"
#include "stillwatch/pipeline/calibration/calibration.h"

namespace stillwatch::cli {
namespace {

void declare_folder(Arguments& arguments, nets::RuntimeOptions& options) {
  arguments.add("--models", options.models_folder,
                "Folder of downloaded models [$STILLWATCH_MODELS, or the user's cache]");
  options.progress = show_progress;
}

void print_networks(const std::vector<const nets::BuiltIn*>& networks, const nets::RuntimeOptions& options, bool json) {
  std::vector<std::vector<std::string>> rows{{"Name", "Role", "Source", "Licence", "MB", "Auto on CPU", "Downloaded"}};
  for (const nets::BuiltIn* network : networks) {
    const bool present = nets::has_weights(*network, options);
    const std::string role(name_of(network->role));
    const std::string precision(name_of(network->on_cpu));
    rows.push_back({std::string(network->name), role, std::string(network->repository), std::string(network->licence),
                    std::format("{:.0f}", network->bytes / 1e6), precision, present ? "yes" : "no"});
    const nlohmann::ordered_json record{{"name", network->name},
                                        {"role", role},
                                        {"repository", network->repository},
                                        {"revision", network->revision},
                                        {"sha256", network->checksum},
                                        {"licence", network->licence},
                                        {"bytes", network->bytes},
                                        {"cpu_precision", precision},
                                        {"downloaded", present},
                                        {"path", nets::weights_path(*network, options).string()}};
    if (wants_json(json)) print_line(json_text(record));
  }
  if (wants_json(json)) return;
  print_table(rows);
  print_line(std::format("Folder: {}", options.folder().string()));
}

class List final : public Command {
 public:
  void declare(Arguments& arguments) override {
    declare_folder(arguments, options_);
    arguments.json(json_);
  }

  void run() override {
    std::vector<const nets::BuiltIn*> networks;
    for (const nets::BuiltIn& network : nets::built_in_networks()) networks.push_back(&network);
    print_networks(networks, options_, json_);
  }

 private:
  nets::RuntimeOptions options_;
  bool json_ = false;
};

class Fetch final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.add("NAME", names_, "Networks to fetch [those that default settings use]");
    arguments.flag("--all", all_, "Fetch every built-in network");
    declare_folder(arguments, options_);
    arguments.json(json_);
  }

  void run() override {
    std::vector<const nets::BuiltIn*> networks;
    if (!all_) {
      for (const std::string& name : names_) networks.push_back(&nets::built_in_named(name));
    }
    for (const nets::BuiltIn& network : nets::built_in_networks()) {
      if (all_ || (names_.empty() && network.by_default)) networks.push_back(&network);
    }
    for (const nets::BuiltIn* network : networks) nets::fetch_weights(*network, options_);
    print_networks(networks, options_, json_);
  }

 private:
  std::vector<std::string> names_;
  bool all_ = false;
  nets::RuntimeOptions options_;
  bool json_ = false;
};

class Export final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.add("NAME", name_, "A built-in network, or a file made by `stillwatch calibrate`").required();
    arguments.add("--output", output_, "The ONNX file to write").required();
    arguments.runtime(options_);
    arguments.json(json_);
  }

  void run() override {
    const nets::Recipe recipe = nets::recipe_named(name_);
    const std::string_view precision = name_of(nets::export_network(recipe, options_, output_));
    const nlohmann::ordered_json record{
        {"name", recipe.network->name}, {"precision", precision}, {"output", output_.string()}};
    print_line(wants_json(json_)
                   ? json_text(record)
                   : std::format("Wrote {} in {} to {}", recipe.network->name, precision, output_.string()));
  }

 private:
  std::string name_;
  std::filesystem::path output_;
  nets::RuntimeOptions options_;
  bool json_ = false;
};

class Ranges final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.add("INPUT", options_.inputs, "Videos, stills or folders, as varied as can be").required();
    arguments.add("--output", output_, "The file to write: src/stillwatch/nets/int8/built_in_ranges.inc").required();
    arguments.add("--frames", options_.frames, "How many frames to take, spread evenly over the inputs");
    declare_folder(arguments, runtime_);
    arguments.threads(runtime_.threads);
  }

  void run() override { write_file(output_, pipeline::make_built_in_ranges(options_, runtime_)); }

 private:
  pipeline::FrameSampling options_;
  std::filesystem::path output_;
  nets::RuntimeOptions runtime_;
};

const Registered<List> kList("models list", "Show the built-in networks, and which are downloaded");
const Registered<Fetch> kFetch("models fetch", "Download networks now, as for a site with no internet");
const Registered<Export> kExport("models export", "Write a built-in network as an ONNX file");
const Registered<Ranges> kRanges("models ranges", "For developers: remake the built-in INT8 ranges of every network");

}  // namespace
}  // namespace stillwatch::cli
