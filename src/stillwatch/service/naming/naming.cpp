#include "stillwatch/service/naming/naming.h"

#include <unistd.h>

#include "stillwatch/core/error.h"
#include "stillwatch/core/files.h"
#include "stillwatch/pipeline/discovery_footage.h"
#include "stillwatch/service/naming/names_folder.h"

namespace stillwatch::service {
namespace {

constexpr double kRetrySeconds = 60;

/// Each save rewrites the catalogue and groups it again, so a larger one is saved more rarely.
double seconds_between_saves(int tracks) { return 3 + tracks / 10.0; }

}  // namespace

Naming::Naming(const Config& config, const Site& site, nets::RuntimeOptions runtime)
    : folder_(names_folder(config)),
      cache_(folder_),
      switch_file_(config.data / "gather-tracks"),
      gathering_(access(switch_file_.c_str(), F_OK) == 0),
      runtime_(std::move(runtime)),
      is_checked_(!config.networks.names.empty()),
      observer_(
          site, [this](const CameraConfig& /*camera*/) { return is_gathering(); },
          std::bind_front(&Naming::round, this)) {}

void Naming::set_gathering(bool gathering) {
  const std::lock_guard lock(mutex_);
  if (gathering) {
    write_file(switch_file_, "");
  } else {
    std::filesystem::remove(switch_file_);
  }
  gathering_ = gathering;
}

std::string Naming::problem() const {
  const std::lock_guard lock(mutex_);
  return problem_;
}

void Naming::set_problem(std::string problem) {
  const std::lock_guard lock(mutex_);
  problem_ = std::move(problem);
}

void Naming::round(const std::vector<FrameObserver::Look>& looks, const Progress& progress) {
  // Here and not at the start, since it reads every view.
  if (!std::exchange(is_checked_, true)) folder_.set_aside_damaged(progress);
  if (!gathering_) retry_at_ = 0;
  if ((looks.empty() && runs_.empty()) || wall_seconds() < retry_at_) return;
  try {
    if (!describer_) {
      runtime_.progress = progress;
      describer_.emplace(runtime_);
    }
    if (!looks.empty()) {
      describer_->load();
      if (!tracks_) tracks_ = folder_.catalogue().tracks();
      if (*tracks_ >= kMaxTracks) throw Error("{} is full: it has {} tracks", folder_.path().string(), *tracks_);
      gather(looks);
      set_problem("");
    }
    const bool ending = !gathering_;
    if (ending) {
      for (auto& [camera, run] : std::exchange(runs_, {})) keep(run.footage, run.gatherer.finish());
    }
    if (!unsaved_.empty() && (ending || wall_seconds() >= save_at_)) save(progress);
  } catch (const std::exception& error) {
    runs_.clear();
    tracks_.reset();
    retry_at_ = wall_seconds() + kRetrySeconds;
    set_problem(error.what());
    throw;
  }
}

void Naming::gather(const std::vector<FrameObserver::Look>& looks) {
  for (const FrameObserver::Look& look : looks) {
    const std::string& camera = look.state.plan->config.settings.name;
    const Size size = look.state.located.size;
    if (runs_.contains(camera) && (look.first || runs_.at(camera).footage.frame != size)) {
      keep(runs_.at(camera).footage, runs_.at(camera).gatherer.finish());
      runs_.erase(camera);
    }
    if (!runs_.contains(camera)) {
      runs_.emplace(camera, Run{discover::Gatherer(*describer_), pipeline::footage_of_camera(camera)});
    }
    Run& run = runs_.at(camera);
    run.footage.frame = size;
    keep(run.footage, run.gatherer.add(look.state.located, *look.frame.picture));
  }
}

void Naming::keep(const discover::Footage& footage, std::vector<discover::SeenTrack> tracks) {
  if (!tracks.empty()) unsaved_.push_back({footage, std::move(tracks)});
}

void Naming::save(const Progress& progress) {
  folder_.add(std::exchange(unsaved_, {}));
  ThreadPool pool;
  tracks_ = folder_.regroup({}, pool, progress).tracks();
  save_at_ = wall_seconds() + seconds_between_saves(*tracks_);
}

}  // namespace stillwatch::service
