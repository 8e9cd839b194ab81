#include "stillwatch/pipeline/discover_job.h"

#include <set>
#include <utility>

#include "stillwatch/core/error.h"
#include "stillwatch/discover/gatherer.h"
#include "stillwatch/media/inputs.h"
#include "stillwatch/pipeline/discovery_footage.h"

namespace stillwatch::pipeline {
namespace {

constexpr double kSaveSeconds = 60;

discover::Footage footage_of(const std::string& input, const LocateOptions& options) {
  std::error_code no_file;
  if (!std::filesystem::is_regular_file(input, no_file)) return footage_of_camera(media::redacted(input));
  return footage_of_file(input, fmt::format("{} {} {}", options.read.start, options.read.end, options.detector.name));
}

/// Goes through inputs, and saves what is finished from time to time.
class Collector {
 public:
  Collector(const DiscoverJob& job, DiscoverSummary& summary)
      : folder_(job.folder), summary_(summary), locator_(job.locate), describer_(job.locate.detector.runtime) {
    describer_.load();
  }

  void collect(const std::string& input, const discover::Footage& footage, const Progress& progress) {
    discover::Gatherer gatherer(describer_);
    std::vector<discover::SeenTrack> tracks;
    const auto keep = [&](std::vector<discover::SeenTrack> ended) {
      std::ranges::move(ended, std::back_inserter(tracks));
    };
    const auto hand_over = [&] {
      summary_.new_tracks += static_cast<int>(tracks.size());
      unsaved_.push_back({footage, std::exchange(tracks, {})});
      if (wall_seconds() >= saved_at_ + kSaveSeconds) save();
    };
    const bool is_camera = footage.path.empty();
    const auto look = [&](const Located& located, const image::Picture& picture) {
      keep(gatherer.add(located, picture));
      // A file is added whole or not at all, so that it can be given again. A camera cannot.
      if (is_camera && !tracks.empty()) hand_over();
    };
    try {
      locator_.run_every_look(input, look, progress);
    } catch (const InputError& error) {
      summary_.failures.emplace_back(error.what());
      if (!is_camera) return;
    }
    keep(gatherer.finish());
    if (!is_camera || !tracks.empty()) hand_over();
  }

  void save() {
    if (!unsaved_.empty()) folder_.add(std::exchange(unsaved_, {}));
    saved_at_ = wall_seconds();
  }

 private:
  DiscoveryFolder folder_;
  DiscoverSummary& summary_;
  Locator locator_;
  discover::Describer describer_;
  std::vector<Gathered> unsaved_;
  double saved_at_ = wall_seconds();
};

}  // namespace

DiscoverSummary run_job(const DiscoverJob& job, const Progress& progress) {
  require(job.locate.method == LocateMethod::automatic, "discover needs tracks, which --method paper does not give");
  require(job.locate.names.empty(), "discover takes no --names: it uses those in its --output folder");
  job.grouping.check();
  const std::vector<std::string> inputs = media::expand_inputs(job.inputs);
  const DiscoveryFolder folder(job.folder);
  DiscoverSummary summary;
  bool watched_camera = false;
  if (!inputs.empty()) {
    Collector collector(job, summary);
    folder.create();
    std::set<std::string> known;
    const discover::Catalogue before = folder.catalogue();
    for (const discover::Footage& footage : before.footage) known.insert(footage.key);
    try {
      for (size_t i = 0; i < inputs.size(); ++i) {
        const discover::Footage footage = footage_of(inputs[i], job.locate);
        watched_camera = watched_camera || footage.path.empty();
        if (!known.insert(footage.key).second) {
          ++summary.skipped;
          continue;
        }
        collector.collect(inputs[i], footage, [&](std::string_view name, double done, double total) {
          progress(name, i + (total > 0 ? done / total : 0), static_cast<double>(inputs.size()));
        });
      }
    } catch (const Error&) {
      collector.save();
      throw;
    }
    collector.save();
  }
  ThreadPool pool(job.locate.detector.runtime.threads);
  // Ctrl-C is how a camera is ended, so it must not end the grouping too.
  summary.catalogue = folder.regroup(job.grouping, pool, watched_camera ? no_progress : progress);
  return summary;
}

}  // namespace stillwatch::pipeline
