#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stillwatch/events/health.h"
#include "stillwatch/events/track_events.h"
#include "stillwatch/pipeline/camera/camera_locator.h"
#include "stillwatch/pipeline/camera/camera_memory.h"
#include "stillwatch/pipeline/camera/camera_setup.h"
#include "stillwatch/pipeline/camera/resumption.h"
#include "stillwatch/scene/classifier.h"

namespace stillwatch::pipeline {

struct SceneState {
  std::string label = scene::kUnknown;
  float confidence = 0;
  std::map<std::string, float> probabilities;
};

/// What a camera shows at its newest look.
struct CameraView {
  events::Kind status = events::Kind::offline;  ///< Or online, frozen or blind.
  double since = 0;                             ///< When the status began, in seconds since 1970.
  std::string reason = "connecting";            ///< While it is offline.

  Located located;
  double time = 0;
  /// Null before the first look. It has no privacy masks.
  std::shared_ptr<const image::Picture> picture;
  std::optional<SceneState> scene;
  std::optional<distill::LearningStatus> learning;
  /// Tracks in view and in each zone now, briefly hidden ones too, and all crossings so far by line and direction.
  int tracks = 0;
  std::map<std::string, int> zones;
  std::map<std::pair<std::string, std::string>, int64_t> crossings;
  int64_t looks = 0;
  /// Objects that were not reported because the camera was blind.
  int64_t dropped_while_blind = 0;

  int64_t crossings_of(const std::string& line, const std::string& direction) const {
    const auto found = crossings.find({line, direction});
    return found == crossings.end() ? 0 : found->second;
  }
  int tracks_in(const std::string& zone) const { return zones.contains(zone) ? zones.at(zone) : 0; }
};

/// Turns the frames of one camera or file into tracks, health, scene state and events. Locator::run() drives it through
/// an input, and the service from a camera's thread. Locator::start_pipeline() makes one. It serves one thread.
class CameraPipeline {
 public:
  using Events = std::vector<events::Event>;

  /// Without `health`, it is never frozen, blind or moved. A `live` camera announces its first frame as "online", where
  /// a recording is online from the start. `times` must outlive it.
  CameraPipeline(CameraLocator locator, std::optional<events::Health> health, CameraSetup setup, bool live,
                 StageTimes& times);

  /// Keeps the tracks. The name must be the same.
  void configure(CameraSetup setup);
  /// The cores that the detector may use from now on.
  void set_budget(double cores) { locator_.set_budget(cores); }

  /// The frame came at `clock` seconds since 1970. `detected` is
  /// called as soon as the look needs the detector no more, so that another camera can have it.
  Events look(const image::Frame& frame, double clock, const std::function<void()>& detected = {});
  /// The camera sends nothing. Its tracks are kept, so that what is parked is not announced again when it returns.
  Events lose(const std::string& reason, double clock);
  /// Ends every track, as at the end of a file.
  Events finish() { return tracks_.finish(); }

  /// Before the first look: goes on with the tracks, ids and counts of an earlier run, which may be none.
  void resume(const CameraMemory& memory);
  /// For a later run to resume from. It needs resume(), and fits the events that have been returned so far.
  CameraMemory memory();
  /// The events that end the tracks of a camera which is no longer there. They are taken out of its `memory`.
  static Events retire(const std::string& name, CameraMemory& memory, double clock);

  const CameraView& view() const { return view_; }

 private:
  /// What is carried from one run to the next.
  struct Carried {
    std::optional<Resumption> resumption;
    ViewKeeper views;
    int last_id = 0;
    double began = 0;
    /// Those of the earlier run, until this one has its own.
    std::optional<events::Kind> status;
    std::string scene;

    /// Whether an event of the camera or the scene only repeats how the earlier run ended.
    bool was_so_before(const events::Event& event);
  };

  void seed_tracks(const image::Frame& frame);
  /// Returns the new tracks that stood there before the restart.
  std::set<int> carry_on(const image::Frame& frame);
  void check_health(const image::Frame& frame);
  void set_status(events::Kind status);
  void read_scene(const image::Frame& frame);
  void set_scene(SceneState scene);
  void emit(events::Event event);

  CameraLocator locator_;
  /// The masks that the locator came with. The layout's are added to these.
  std::vector<Region> own_masks_;
  std::optional<events::Health> health_;
  events::TrackEvents tracks_;
  std::optional<scene::Classifier> classifier_;
  std::optional<Carried> carried_;
  CameraSetup setup_;
  StageTimes* times_;
  CameraView view_;
  bool status_announced_;
  double clock_ = 0;
  Events events_;
};

}  // namespace stillwatch::pipeline
