// Measures discovery on rendered traffic: how well it names, what names cost, and how grouping scales.
//   make build TARGET=discover_bench && build/bin/discover_bench NEW_FOLDER [DETECTOR] [TRACKS]

#include <sys/resource.h>

#include <opencv2/core.hpp>
#include <print>

#include "stillwatch/core/error.h"
#include "stillwatch/measure/box_truth.h"
#include "stillwatch/pipeline/camera/discovered_names.h"
#include "stillwatch/pipeline/datasets/labelled_clips.h"
#include "stillwatch/pipeline/discover_job.h"
#include "stillwatch/pipeline/discovery_footage.h"
#include "stillwatch/synthetic/traffic.h"

namespace {

namespace fs = std::filesystem;
using namespace stillwatch;
using namespace stillwatch::discover;
using enum synthetic::Kind;

using Counts = std::map<std::string, int>;

std::string commonest(const Counts& counts) {
  return std::ranges::max_element(counts, {}, &Counts::value_type::second)->first;
}

const measure::LabelledBox* match(const measure::BoxTruth& truth, int64_t frame, const Box& box) {
  if (!truth.frames.contains(frame)) return nullptr;
  for (const measure::LabelledBox& labelled : truth.frames.at(frame)) {
    if (iou(labelled.box, box) >= 0.5F) return &labelled;
  }
  return nullptr;
}

/// Names the twelve largest groups after what most of their tracks are.
void discover_and_name(const fs::path& clip, const fs::path& folder, const pipeline::LocateOptions& options) {
  const measure::BoxTruth truth = measure::read_box_truth(clip);
  const Catalogue catalogue = run_job(pipeline::DiscoverJob{{clip / "video.mp4"}, folder, options}).catalogue;
  std::map<int, std::string> names;
  for (const Group& group : std::span(catalogue.groups).first(std::min<size_t>(catalogue.groups.size(), 12))) {
    Counts kinds;
    for (const Member& member : group.members) {
      const measure::LabelledBox* labelled = match(truth, member.frame, member.box);
      ++kinds[labelled != nullptr ? truth.kinds[labelled->kind] : ""];
    }
    names[group.id] = commonest(kinds);
    std::print("group {}: {}\n", group.id, kinds);
  }
  pipeline::DiscoveryFolder(folder).edit([&](Catalogue& changed) { changed.name(names); });
}

void score_names(const fs::path& clip, const fs::path& folder, pipeline::LocateOptions options) {
  const measure::BoxTruth truth = measure::read_box_truth(clip);
  const double before = process_cpu_seconds();
  const pipeline::DiscoveredNames loaded(folder, {});
  const double loading = process_cpu_seconds() - before;
  options.names = folder;
  pipeline::Locator locator(options);
  std::map<std::pair<std::string, int>, Counts> labels;
  for (const Located& located : locator.run(clip / "video.mp4")) {
    for (const Object& object : located.objects) {
      const measure::LabelledBox* labelled = match(truth, located.frame, object.box);
      const bool named = object.label && std::ranges::count(truth.kinds, *object.label) > 0;
      if (labelled != nullptr)
        ++labels[{truth.kinds[labelled->kind], *object.track}][named ? *object.label : "unnamed"];
    }
  }
  const double naming = locator.times().totals().at("names").cpu_seconds + loading;
  const double rest = process_cpu_seconds() - before - loading - naming;
  std::map<std::string, Counts> verdicts;
  for (const auto& [track, counts] : labels) ++verdicts[track.first][commonest(counts)];
  for (const auto& [kind, counts] : verdicts) std::print("new tracks of {}: {}\n", kind, counts);
  std::print("names add {:.3f} s to {:.3f} s of CPU time: {:.1f} %\n", naming, rest, 100 * naming / rest);
}

/// Blends two tracks of one group. A third of the results are made as unlike each other as people in a crowd are.
SeenTrack blend(const std::vector<Member>& members, const std::map<int, SeenTrack>& seen, cv::RNG& random) {
  const auto any = [&]() -> const SeenTrack& {
    return seen.at(members[random.uniform(0, static_cast<int>(members.size()))].id);
  };
  SeenTrack track = any();
  const Descriptor& other = any().views[0].descriptor;
  const bool loose = random.uniform(0, 3) == 0;
  track.label = loose ? std::optional<std::string>("person") : std::nullopt;
  const auto stir = [&](std::vector<float>& values, const std::vector<float>& towards) {
    std::vector<float> noise(values.size());
    random.fill(noise, cv::RNG::NORMAL, 0, (loose ? 1 : 0.05) / std::sqrt(values.size()));
    const float share = random.uniform(0.0F, 1.0F);
    for (size_t i = 0; i < values.size(); ++i) values[i] += share * (towards[i] - values[i]) + noise[i];
  };
  for (View& view : track.views) {
    stir(view.descriptor.outline, other.outline);
    stir(view.descriptor.look, other.look);
  }
  return track;
}

void group_many(const pipeline::DiscoveryFolder& small, const pipeline::DiscoveryFolder& large, int count) {
  const Catalogue catalogue = small.catalogue();
  std::map<int, const Group*> group_of;
  std::vector<int> ids;
  for (const Group& group : catalogue.groups) {
    for (const Member& member : group.members) group_of[ids.emplace_back(member.id)] = &group;
  }
  const std::map<int, SeenTrack> seen = small.views().read(ids);
  cv::RNG random(1);
  for (int made = 0; made < count;) {
    pipeline::Gathered gathered{pipeline::footage_of_camera("blended")};
    while (made < count && gathered.tracks.size() < 25'000) {
      const Group& group = *group_of[ids[random.uniform(0, static_cast<int>(ids.size()))]];
      gathered.tracks.emplace_back(blend(group.members, seen, random)).number = ++made;
    }
    large.add({&gathered, 1});
  }
  ThreadPool pool;
  const double before = process_cpu_seconds();
  const Catalogue grouped = large.regroup({}, pool);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::print("{} tracks read, grouped and written in {:.1f} s of CPU time and {} MB: {} groups, the largest of", count,
             process_cpu_seconds() - before, usage.ru_maxrss / 1024, grouped.groups.size());
  for (size_t i = 0; i < std::min<size_t>(grouped.groups.size(), 12); ++i)
    std::print(" {}", grouped.groups[i].members.size());
  std::print("\n");
}

}  // namespace

int main(int argc, char** argv) try {  // NOLINT(bugprone-exception-escape)
  require(argc >= 2 && !fs::exists(argv[1]), "usage: discover_bench NEW_FOLDER [DETECTOR] [TRACKS]");
  cv::setNumThreads(0);
  const fs::path folder = argv[1];
  const pipeline::LocateOptions options{.detector = {.name = argc > 2 ? argv[2] : "none"}};
  const int many = argc > 3 ? std::stoi(argv[3]) : 100'000;
  pipeline::write_clip(synthetic::Yard(synthetic::traffic(
                           {{cart, 30}, {drum, 24}, {wedge, 18}, {loader, 15}, {rotor, 10}, {crawler, 3}}, 1)),
                       folder / "first");
  pipeline::write_clip(
      synthetic::Yard(synthetic::traffic(
          {{cart, 10}, {drum, 10}, {wedge, 10}, {loader, 10}, {rotor, 10}, {crawler, 10}, {gantry, 10}}, 2)),
      folder / "later");
  discover_and_name(folder / "first", folder / "found", options);
  score_names(folder / "later", folder / "found", options);
  if (many > 0)
    group_many(pipeline::DiscoveryFolder(folder / "found"), pipeline::DiscoveryFolder(folder / "many"), many);
} catch (const std::exception& error) {
  std::print(stderr, "{}\n", error.what());
  return 1;
}
