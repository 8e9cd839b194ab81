#include "stillwatch/pipeline/datasets/scene_data.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

#include "stillwatch/core/csv.h"
#include "stillwatch/core/error.h"
#include "stillwatch/core/json.h"
#include "stillwatch/core/limits.h"
#include "stillwatch/core/text.h"
#include "stillwatch/media/inputs.h"
#include "stillwatch/media/reader.h"
#include "stillwatch/nets/catalogue.h"
#include "stillwatch/nets/graph/onnx_model.h"
#include "stillwatch/pipeline/frame_streams.h"
#include "stillwatch/scene/training.h"

namespace stillwatch::pipeline {
namespace fs = std::filesystem;
namespace {

std::vector<LabelledFile> read_folders(const fs::path& data) {
  if (is_split(data)) {
    throw Error("{} holds train and test, which are no states; give {}", data.string(), (data / "train").string());
  }
  std::vector<LabelledFile> files;
  for (const fs::path& folder : std::set<fs::path>(fs::directory_iterator(data), {})) {
    if (media::is_media_name(folder) && !fs::is_directory(folder)) {
      spdlog::warn("skipped: {} is in no state's folder", folder.string());
    }
    if (media::is_hidden(folder) || !fs::is_directory(folder)) continue;
    // A model stores the names of its states as UTF-8, so any other name would not match when read back.
    if (!is_utf8(folder.filename().string()))
      throw Error("{}: a state's name must be UTF-8; rename the folder", folder.string());
    for (const fs::path& entry : fs::directory_iterator(folder)) {
      if (media::is_hidden(entry) || fs::is_directory(entry) || media::is_media_name(entry)) continue;
      spdlog::warn("skipped: {} is not named as a video or an image", entry.string());
    }
    try {
      for (std::string& path : media::expand_inputs({folder})) files.push_back({std::move(path), folder.filename()});
    } catch (const Error& error) {
      spdlog::warn("skipped: {}", error.what());
    }
  }
  if (files.empty()) throw Error("{}: expected a folder for each state, with stills or clips in it", data.string());
  return files;
}

std::vector<std::string> lower_cells(const CsvRow& row) {
  return {std::from_range, row.cells | std::views::transform(lower_case)};
}

fs::path resolve(const fs::path& list, std::string written) {
  std::error_code unusable;
  if (!fs::exists(list.parent_path() / written, unusable)) std::ranges::replace(written, '\\', '/');
  return list.parent_path() / written;
}

using Cells = std::map<std::string, std::string>;

Cells cells_by_heading(const CsvRow& row, const std::vector<std::string>& headings, const std::string& place) {
  if (row.cells.size() > headings.size()) throw Error("{}: more cells than headings; quote the text", place);
  Cells cells;
  for (size_t i = 0; i < headings.size(); ++i) cells[headings[i]] = i < row.cells.size() ? row.cells[i] : "";
  for (const char* needed : {"path", "label"}) {
    if (cells[needed].empty()) throw Error("{}: the {} is missing", place, needed);
    if (cells[needed].size() > limits::kAddressBytes) {
      throw Error("{}: the {} is over the limit of {} bytes", place, needed, limits::kAddressBytes);
    }
  }
  return cells;
}

std::vector<LabelledFile> read_list(const fs::path& list) {
  std::vector<std::string> headings;
  std::vector<LabelledFile> files;
  std::map<fs::path, std::string> listed;
  read_csv(list, [&](const CsvRow& row) {
    const std::vector<std::string> words = lower_cells(row);
    if (headings.empty() && std::ranges::count(words, "path") == 1 && std::ranges::count(words, "label") == 1) {
      headings = words;
    }
    if (headings.empty() || words == headings) return;  // Lists joined end to end repeat their headings.
    const std::string place = std::format("{}, line {}", list.string(), row.line);
    const Cells cells = cells_by_heading(row, headings, place);
    const std::string& label = cells.at("label");
    const fs::path path = resolve(list, cells.at("path"));
    const auto [earlier, is_new] = listed.emplace(path.lexically_normal(), label);
    if (lower_case(earlier->second) != lower_case(label)) {
      throw Error("{}: {} was already labelled \"{}\"", place, cells.at("path"), earlier->second);
    }
    if (!is_new) return;
    for (std::string& file : media::expand_inputs({path})) files.push_back({std::move(file), label, cells});
  });
  if (headings.empty()) throw Error("{}: expected a row of headings with one path and one label", list.string());
  if (files.empty()) throw Error("{} lists no files", list.string());
  return files;
}

void read_frame_pairs(const std::string& path, scene::Method method, scene::FramePairOptions options,
                      const scene::Lesson::Visit& visit) {
  constexpr double kMostClipFrames = 200;
  constexpr double kPlentyFrames = 4;
  std::optional<media::Reader> reader(std::in_place, path, media::ReadOptions{.rates = options.read_rates()});
  if (reader->is_live()) throw InputError("{} is a camera, not a file", path);
  const double frames = reader->duration() * options.rate;
  if (frames > kMostClipFrames) {
    options.rate *= kMostClipFrames / frames;
    reader.emplace(path, media::ReadOptions{.rates = options.read_rates()});
  }
  // A clip's first frame shows no motion, and is the one most often torn where the recording was cut.
  bool skips_next = method != scene::Method::paper && frames >= kPlentyFrames;
  std::optional<scene::FramePair> skipped;
  for (const scene::FramePair& pair : pairs_of(frames_of(*reader), scene::FramePairSampler(options))) {
    skipped = std::exchange(skips_next, false) ? std::optional(pair) : std::nullopt;
    if (!skipped) visit(pair);
  }
  if (skipped) visit(*skipped);  // It was the only one.
}

}  // namespace

bool is_split(const fs::path& data) { return fs::is_directory(data / "train") && fs::is_directory(data / "test"); }

std::vector<LabelledFile> read_labelled(const fs::path& data, std::span<const std::string> known) {
  if (media::is_media_name(data) && !fs::is_directory(data)) {
    throw Error("{} has no label; give a folder of class folders, or a CSV of paths and labels", data.string());
  }
  const fs::path list = fs::is_directory(data) ? data / "labels.csv" : data;
  std::vector<LabelledFile> files = list == data || fs::exists(list) ? read_list(list) : read_folders(data);
  std::map<std::string, std::string> spellings;
  for (const std::string& label : known) spellings.emplace(lower_case(label), label);
  for (LabelledFile& file : files) file.label = spellings.emplace(lower_case(file.label), file.label).first->second;
  return files;
}

std::vector<scene::Lesson> lessons_of(std::span<const LabelledFile> files, scene::Method method) {
  std::vector<scene::Lesson> lessons;
  for (const LabelledFile& file : files) {
    lessons.push_back({file.path, file.label, std::bind_front(read_frame_pairs, file.path, method)});
  }
  return lessons;
}

std::vector<scene::BackboneSource> backbones_named(const std::string& name) {
  if (name == "auto") return scene::TrainOptions().backbones;
  const nets::BuiltIn* network = nets::find_built_in(name);
  if (network != nullptr && network->role == nets::Role::backbone) return {{std::string(network->name)}};
  require(fs::exists(name), "`backbone` {} is neither a file, nor auto, nor one of {}", name,
          nets::built_in_names(nets::Role::backbone));
  return {{fs::path(name).filename(), std::string(nets::map_onnx(name).bytes())}};
}

}  // namespace stillwatch::pipeline
