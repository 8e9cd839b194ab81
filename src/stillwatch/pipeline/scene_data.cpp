#include "stillwatch/pipeline/scene_data.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>

#include "stillwatch/core/csv.h"
#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/media/inputs.h"
#include "stillwatch/media/reader.h"
#include "stillwatch/nets/catalogue.h"
#include "stillwatch/scene/training.h"

namespace stillwatch::pipeline {
namespace fs = std::filesystem;
namespace {

bool is_hidden(const fs::path& path) { return path.filename().string().starts_with('.'); }

std::vector<LabelledFile> read_folders(const fs::path& data) {
  if (is_split(data)) {
    throw Error("{} holds train and test, which are no states; give {}", data.string(), (data / "train").string());
  }
  std::vector<LabelledFile> files;
  for (const fs::path& folder : std::set<fs::path>(fs::directory_iterator(data), {})) {
    if (media::is_media_name(folder) && !fs::is_directory(folder)) {
      spdlog::warn("skipped: {} is in no state's folder", folder.string());
    }
    if (is_hidden(folder) || !fs::is_directory(folder)) continue;
    for (const fs::path& entry : fs::directory_iterator(folder)) {
      if (is_hidden(entry) || fs::is_directory(entry) || media::is_media_name(entry)) continue;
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
  std::vector<std::string> cells(row.cells.size());
  std::ranges::transform(row.cells, cells.begin(), lower_case);
  return cells;
}

fs::path resolve(const fs::path& list, std::string written) {
  std::error_code unusable;
  if (!fs::exists(list.parent_path() / written, unusable)) std::ranges::replace(written, '\\', '/');
  return list.parent_path() / written;
}

std::vector<LabelledFile> read_list(const fs::path& list) {
  const std::vector<CsvRow> rows = read_csv(list);
  const auto header = std::ranges::find_if(rows, [](const CsvRow& row) {
    return std::ranges::count(lower_cells(row), "path") == 1 && std::ranges::count(lower_cells(row), "label") == 1;
  });
  if (header == rows.end()) throw Error("{}: expected a row of headings with one path and one label", list.string());
  const std::vector<std::string> headings = lower_cells(*header);

  std::vector<LabelledFile> files;
  std::map<fs::path, std::string> listed;
  for (const CsvRow& row : std::span(header + 1, rows.end())) {
    if (lower_cells(row) == headings) continue;  // Lists joined end to end repeat their headings.
    const std::string place = fmt::format("{}, line {}", list.string(), row.line);
    if (row.cells.size() > headings.size()) throw Error("{}: more cells than headings; quote the text", place);
    std::map<std::string, std::string> cells;
    for (size_t i = 0; i < headings.size(); ++i) cells[headings[i]] = i < row.cells.size() ? row.cells[i] : "";
    for (const char* needed : {"path", "label"}) {
      if (cells[needed].empty()) throw Error("{}: the {} is missing", place, needed);
    }
    const fs::path path = resolve(list, cells["path"]);
    const auto [earlier, is_new] = listed.emplace(path.lexically_normal(), cells["label"]);
    if (lower_case(earlier->second) != lower_case(cells["label"])) {
      throw Error("{}: {} was already labelled \"{}\"", place, cells["path"], earlier->second);
    }
    if (!is_new) continue;
    for (std::string& file : media::expand_inputs({path})) files.push_back({std::move(file), cells["label"], cells});
  }
  if (files.empty()) throw Error("{} lists no files", list.string());
  return files;
}

void read_glimpses(const std::string& path, scene::Method method, scene::GlimpseOptions options,
                   const scene::Lesson::Visit& visit) {
  constexpr double kMostFrames = 200;
  constexpr double kPlentyFrames = 4;
  std::optional<media::Reader> reader(std::in_place, path, media::ReadOptions{.rates = options.read_rates()});
  if (reader->is_live()) throw InputError("{} is a camera, not a file", path);
  const double frames = reader->duration() * options.rate;
  if (frames > kMostFrames) {
    options.rate *= kMostFrames / frames;
    reader.emplace(path, media::ReadOptions{.rates = options.read_rates()});
  }
  // A clip's first frame shows no motion, and is the one most often torn where the recording was cut.
  bool skips_next = method != scene::Method::paper && frames >= kPlentyFrames;
  std::optional<scene::Glimpse> only;
  scene::Glimpser glimpser(options);
  while (const std::optional<image::Frame> frame = reader->next()) {
    const std::optional<scene::Glimpse> glimpse = glimpser.add(*frame);
    if (!glimpse) continue;
    only = std::exchange(skips_next, false) ? glimpse : std::nullopt;
    if (!only) visit(*glimpse);
  }
  if (only) visit(*only);
}

}  // namespace

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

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
    lessons.push_back({file.path, file.label, std::bind_front(read_glimpses, file.path, method)});
  }
  return lessons;
}

std::vector<scene::BackboneSource> backbones_named(const std::string& name) {
  if (name == "auto") return scene::TrainOptions().backbones;
  const nets::BuiltIn* network = nets::find_built_in(name);
  if (network != nullptr && network->role == nets::Role::backbone) return {{std::string(network->name)}};
  require(fs::exists(name), "--backbone {} is neither a file, nor auto, nor one of {}", name,
          nets::built_in_names(nets::Role::backbone));
  std::string bytes = read_file(name);
  if (bytes.empty()) throw Error("{} is empty", name);
  return {{fs::path(name).filename(), std::move(bytes)}};
}

}  // namespace stillwatch::pipeline
