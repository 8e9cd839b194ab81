#include "stillwatch/pipeline/discover_job.h"

#include <format>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "stillwatch/core/error.h"
#include "stillwatch/discover/gatherer.h"
#include "stillwatch/media/url.h"
#include "stillwatch/pipeline/discovery_footage.h"
#include "stillwatch/pipeline/locate_job.h"

namespace stillwatch::pipeline {
namespace {

constexpr double kSaveSeconds = 60;

discover::Footage footage_of(const std::string& input, const LocateOptions& options) {
  std::error_code no_file;
  if (!std::filesystem::is_regular_file(input, no_file)) return footage_of_camera(media::redacted(input));
  // This text is hashed into a stored key, so 100000 must not become 1e+05.
  return footage_of_file(
      input, std::format("{:.15g} {:.15g} {}", options.read.start, options.read.end, options.detector.name));
}

/// Goes through inputs, and saves what is finished from time to time.
class Collector {
 public:
  Collector(const std::filesystem::path& folder, const LocateOptions& options, DiscoverSummary& summary)
      : folder_(folder), summary_(summary), locator_(options), describer_(options.detector.runtime) {
    describer_.load();
  }

  void collect(const Batch::Turn& turn, const discover::Footage& footage) {
    discover::Gatherer gatherer(describer_);
    std::vector<discover::SeenTrack> tracks;
    const auto keep = [&](std::vector<discover::SeenTrack> ended) {
      tracks.append_range(ended | std::views::as_rvalue);
    };
    const auto hand_over = [&] {
      turn.pass_on([this, gathered = Gathered{footage, std::exchange(tracks, {})}]() mutable {
        summary_.new_tracks += static_cast<int>(gathered.tracks.size());
        unsaved_.push_back(std::move(gathered));
        if (wall_seconds() >= saved_at_ + kSaveSeconds) save();
      });
    };
    const bool is_camera = footage.path.empty();
    const auto look = [&](const Located& located, const image::Picture& picture) {
      keep(gatherer.add(located, picture));
      // A file is added whole or not at all, since it can be given again. A camera's tracks are added as they end.
      if (is_camera && !tracks.empty()) hand_over();
    };
    const auto finish = [&] {
      keep(gatherer.finish());
      if (!is_camera || !tracks.empty()) hand_over();
    };
    try {
      locator_.run_every_look(turn.input.path, look, turn.progress);
    } catch (const InputError&) {
      if (is_camera) finish();
      throw;
    }
    if (!is_camera) turn.progress(turn.input.path, 1, 1);  // Ctrl-C may have ended the file early.
    finish();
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
  require(job.locate.method == LocateMethod::automatic, "discover needs tracks, which `method` paper does not give");
  require(job.locate.names.empty(), "discover takes no `names`: it uses those in its `output` folder");
  job.grouping.check();
  Batch batch(job.inputs, {}, job.locate.read);
  const DiscoveryFolder folder(job.folder);
  DiscoverSummary summary;
  bool watched_camera = false;
  if (!job.inputs.empty()) {
    std::set<std::string> known;
    if (std::filesystem::exists(folder.groups_path())) {
      const discover::Catalogue before = folder.catalogue();
      for (const discover::Footage& footage : before.footage) known.insert(footage.key);
    }
    std::map<std::string, discover::Footage> footage_by_path;
    summary.skipped = batch.leave_out([&](const BatchInput& input) {
      const discover::Footage& footage = footage_by_path[input.path] = footage_of(input.path, job.locate);
      watched_camera = watched_camera || footage.path.empty();
      return !known.insert(footage.key).second;
    });
    LocateOptions options = job.locate;
    const Lanes lanes = share_threads(batch, options);
    Collector collector(job.folder, options, summary);
    folder.create();
    const auto work = [&](const Batch::Turn& turn) { collector.collect(turn, footage_by_path.at(turn.input.path)); };
    try {
      summary.failures = batch.run(lanes, work, progress);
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
