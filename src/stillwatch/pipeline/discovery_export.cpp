#include "stillwatch/pipeline/discovery_export.h"

#include <spdlog/spdlog.h>

#include <array>
#include <cmath>
#include <format>
#include <nlohmann/json.hpp>
#include <random>
#include <ranges>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/core/json.h"
#include "stillwatch/media/reader.h"
#include "stillwatch/media/writer.h"
#include "stillwatch/pipeline/discovery_footage.h"

namespace stillwatch::pipeline {
namespace {

namespace fs = std::filesystem;
using namespace discover;

constexpr std::array<std::string_view, 2> kSplits = {"train", "val"};
/// Across a longer gap, seeking is cheaper than decoding.
constexpr double kSeekSeconds = 10;

/// A named track's class and split. An ignored one has no class, and stays in the pictures as background.
struct Role {
  int id = 0;
  std::optional<int> category;
  int split = 0;
};

/// A frame, as one split shows it.
struct Shot {
  double time = 0;
  std::map<int, Box> boxes;  ///< By track number.
};

struct Plan {
  std::vector<std::string> classes;
  /// By footage, then by track number.
  std::map<int, std::map<int, Role>> roles;
  /// By footage, then by frame and split.
  std::map<int, std::map<std::pair<int64_t, int>, Shot>> shots;
};

Plan plan_of(const Catalogue& catalogue, const ViewStore& views, double validation) {
  std::map<std::string, std::vector<Member>> named;
  for (const Group& group : catalogue.groups) {
    if (group.name) named[*group.name].append_range(group.members);
  }
  Plan plan;
  for (auto& [name, members] : named) {
    if (name == kIgnore) {
      for (const Member& member : members) plan.roles[member.footage][member.track] = {member.id};
      continue;
    }
    // The latest are held out: neighbours in time share light and frames, and may be one object tracked twice.
    std::ranges::sort(members, {}, [](const Member& member) { return std::pair(member.footage, member.frame); });
    const auto held_out = static_cast<size_t>(std::ceil(validation * members.size() - 1e-9));
    const size_t trained = std::max<size_t>(members.size() - held_out, 1);
    const std::map<int, SeenTrack> tracks = views.read({std::from_range, members | std::views::transform(&Member::id)});
    for (size_t i = 0; i < members.size(); ++i) {
      const Member& member = members[i];
      const int split = i < trained ? 0 : 1;
      plan.roles[member.footage][member.track] = {member.id, static_cast<int>(plan.classes.size()), split};
      for (const View& view : tracks.at(member.id).views) {
        Shot& shot = plan.shots[member.footage][{view.frame, split}];
        shot.time = view.time;
        shot.boxes[member.track] = view.box;
        for (const Bystander& other : view.bystanders) shot.boxes[other.track] = other.box;
      }
    }
    plan.classes.push_back(name);
  }
  return plan;
}

/// Writes into a hidden folder, which gets its name once it is whole.
class DataSet {
 public:
  DataSet(const ExportOptions& options, std::vector<std::string> classes)
      : format_(options.format),
        folder_(fs::weakly_canonical(fs::absolute(options.folder) / "x").parent_path()),
        draft_(folder_.parent_path() / std::format(".stillwatch-{:08x}.part", std::random_device{}())),
        classes_(std::move(classes)) {
    for (size_t split = 0; split < kSplits.size(); ++split) {
      fs::create_directories(draft_ / "images" / kSplits[split]);
      coco_[split] = {{"info", {{"description", "Model-labelled by Stillwatch"}}},
                      {"images", Json::array()},
                      {"annotations", Json::array()}};
      for (size_t i = 0; i < classes_.size(); ++i)
        coco_[split]["categories"].push_back({{"id", i + 1}, {"name", classes_[i]}});
    }
  }
  ~DataSet() {
    std::error_code ignored;
    fs::remove_all(draft_, ignored);
  }
  DataSet(const DataSet&) = delete;
  DataSet& operator=(const DataSet&) = delete;

  void add(const std::string& stem, int split, const cv::Mat& rgb, const Shot& shot, const std::map<int, Role>& roles) {
    const Size size = image::size_of(rgb);
    cv::Mat shown = rgb.clone();
    std::vector<std::pair<Role, Box>> labelled;
    for (const auto& [track, box] : shot.boxes) {
      const auto role = roles.find(track);
      if (role != roles.end() && !role->second.category) continue;
      if (role != roles.end() && role->second.split == split) {
        labelled.emplace_back(role->second, box);
      } else {
        shown(image::rect_of(box.grown(2, 2), size)).setTo(cv::Scalar::all(114));
      }
    }
    for (const auto& [role, box] : labelled) rgb(image::rect_of(box, size)).copyTo(shown(image::rect_of(box, size)));
    write_file(draft_ / "images" / kSplits[split] / (stem + ".jpg"), media::encode_image(shown, ".jpg"));
    ++summary_.images;
    if (format_ == DataSetFormat::yolo) {
      add_yolo(stem, split, size, labelled);
    } else {
      add_coco(stem, split, size, labelled);
    }
  }

  ExportSummary finish() {
    if (summary_.images == 0) throw Error("nothing to export: none of the named tracks' footage can be read");
    if (format_ == DataSetFormat::yolo) {
      // Text in JSON's quotes is also YAML.
      std::string yaml = "# Model-labelled by Stillwatch\ntrain: images/train\nval: images/val\nnames:\n";
      for (size_t i = 0; i < classes_.size(); ++i) yaml += std::format("  {}: {}\n", i, Json(classes_[i]).dump());
      write_file(draft_ / "data.yaml", yaml);
    } else {
      for (size_t split = 0; split < kSplits.size(); ++split) {
        write_file(draft_ / "annotations" / std::format("instances_{}.json", kSplits[split]),
                   coco_[split].dump() + '\n');
      }
    }
    fs::rename(draft_, folder_);
    summary_.classes = static_cast<int>(classes_.size());
    return summary_;
  }

 private:
  void add_yolo(const std::string& stem, int split, Size size, const std::vector<std::pair<Role, Box>>& labelled) {
    std::string lines;
    for (const auto& [role, box] : labelled) {
      const Box unit = intersection(box.rescaled(size, {1, 1}), {0, 0, 1, 1});
      lines += std::format("{} {:.6f} {:.6f} {:.6f} {:.6f}\n", *role.category, unit.centre().x, unit.centre().y,
                           unit.width, unit.height);
      ++summary_.boxes;
    }
    write_file(draft_ / "labels" / kSplits[split] / (stem + ".txt"), lines);
  }

  void add_coco(const std::string& stem, int split, Size size, const std::vector<std::pair<Role, Box>>& labelled) {
    const auto tenths = [](float value) { return std::round(value * 10.0) / 10; };
    coco_[split]["images"].push_back(
        {{"id", summary_.images}, {"file_name", stem + ".jpg"}, {"width", size.width}, {"height", size.height}});
    for (const auto& [role, box] : labelled) {
      coco_[split]["annotations"].push_back(
          {{"id", ++summary_.boxes},
           {"image_id", summary_.images},
           {"category_id", *role.category + 1},
           {"bbox", {tenths(box.left), tenths(box.top), tenths(box.width), tenths(box.height)}},
           {"area", tenths(box.area())},
           {"iscrowd", 0},
           {"track_id", role.id}});
    }
  }

  DataSetFormat format_;
  fs::path folder_;
  fs::path draft_;
  std::vector<std::string> classes_;
  std::array<Json, kSplits.size()> coco_;
  ExportSummary summary_;
};

void add_footage(DataSet& data, const Plan& plan, int index, const Footage& footage, const Progress& progress) {
  std::optional<media::Reader> reader;
  std::optional<image::Frame> frame;
  const auto& shots = plan.shots.at(index);
  for (const auto& [key, shot] : shots) {
    const auto [wanted, split] = key;
    progress(footage.input, shot.time, shots.rbegin()->second.time);
    if (!frame || shot.time > frame->time + kSeekSeconds) {
      reader.emplace(footage.path, media::ReadOptions{.start = std::max(shot.time - 0.5, 0.0)});
      frame = reader->next();
    }
    while (frame && frame->index < wanted) frame = reader->next();
    if (!frame || frame->index != wanted) throw Error("{} has no frame {}", footage.path, wanted);
    data.add(std::format("{:04}_{:07}", index, wanted), split, frame->picture->rgb(), shot, plan.roles.at(index));
  }
}

}  // namespace

void ExportOptions::check() const {
  require(validation >= 0 && validation < 1, "`validation` must be from 0 to below 1");
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw Error("{} is not empty: a data set needs a folder of its own", folder.string());
  }
}

ExportSummary export_data_set(const DiscoveryFolder& from, const ExportOptions& options, const Progress& progress) {
  options.check();
  const Catalogue catalogue = from.catalogue();
  const Plan plan = plan_of(catalogue, from.views(), options.validation);
  if (plan.classes.empty()) throw Error("nothing to export: no group in {} has a name yet", from.path().string());
  DataSet data(options, plan.classes);
  for (const auto& [index, shots] : plan.shots) {
    const Footage& footage = catalogue.footage[index];
    if (is_still_there(footage)) {
      add_footage(data, plan, index, footage, progress);
    } else {
      spdlog::warn("leaving out {}: it is a camera, or has been moved or changed", footage.input);
    }
  }
  return data.finish();
}

}  // namespace stillwatch::pipeline
