// What a CameraPipeline does to go on from an earlier run.
#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>

#include "stillwatch/core/json.h"
#include "stillwatch/image/masked_picture.h"
#include "stillwatch/pipeline/camera/camera_pipeline.h"

namespace stillwatch::pipeline {
namespace {

/// What moves is found again within this time. What stands waits for the detector, up to the longer one.
constexpr double kLeastSecondsAwaited = 1.5;
constexpr double kMostSecondsAwaited = 60;

}  // namespace

void CameraPipeline::resume(const CameraMemory& memory) {
  carried_ = Carried();
  if (memory.summary.empty()) return;
  try {
    const Json summary = Json::parse(memory.summary);
    carried_->last_id = summary.at("last_id");
    for (const Json& count : summary.at("crossings")) view_.crossings[{count.at(0), count.at(1)}] = count.at(2);
    carried_->status = events::kind_named(summary.at("status").get<std::string>());
    carried_->scene = summary.at("scene");
    const RememberedView view{memory.picture, summary.at("picture_time")};
    tracks_.restore({summary.at("time"), summary.at("clock"), memory.tracks});
    carried_->resumption.emplace(view);
    carried_->views = ViewKeeper(view);
  } catch (const Json::exception& error) {
    spdlog::warn("{}: what it saw before the restart is damaged, so all in view is new: {}", setup_.name, error.what());
  }
}

CameraMemory CameraPipeline::memory() {
  events::TrackEvents::Memory tracks = tracks_.memory();
  const RememberedView& view = carried_->views.kept();
  Json summary = {
      {"last_id", carried_->last_id},
      {"time", tracks.time},
      {"clock", tracks.clock},
      {"picture_time", view.time},
      {"status", carried_->status || status_announced_ ? name_of(carried_->status.value_or(view_.status)) : ""},
      {"scene", carried_->scene.empty() && view_.scene ? view_.scene->label : carried_->scene},
      {"crossings", Json::array()}};
  for (const auto& [way, count] : view_.crossings) summary["crossings"].push_back({way.first, way.second, count});
  return {json_text(summary), std::move(tracks.tracks), view.jpeg};
}

CameraPipeline::Events CameraPipeline::retire(const std::string& name, CameraMemory& memory, double clock) {
  events::TrackEvents tracks(name);
  memory.picture.reset();
  try {
    tracks.restore({Json::parse(memory.summary).at("time"), clock, std::exchange(memory.tracks, {})});
  } catch (const Json::exception&) {
    memory = {};
  }
  return tracks.finish();
}

void CameraPipeline::seed_tracks(const image::Frame& frame) {
  carried_->began = frame.time;
  if (!carried_->resumption) return;
  const image::Frame masked = image::masked(frame, setup_.layout.privacy);
  locator_.resume(carried_->last_id, carried_->resumption->still_standing(tracks_.tracks(), *masked.picture));
}

std::set<int> CameraPipeline::carry_on(const image::Frame& frame) {
  const image::Frame masked = image::masked(frame, setup_.layout.privacy);
  const double time = tracks_.time_of(frame.time, clock_);
  for (const Object& object : view_.located.objects)
    carried_->last_id = std::max(carried_->last_id, object.track.value_or(0));
  if (!setup_.layout.privacy_unknown) carried_->views.look(masked, time, tracks_.tracks());
  if (!carried_->resumption) return {};
  const double running = frame.time - carried_->began;
  if (running > kMostSecondsAwaited) carried_->status.reset();
  if (running > (locator_.has_surveyed() ? kLeastSecondsAwaited : kMostSecondsAwaited)) tracks_.stop_waiting();
  return carried_->resumption->identify(view_.located, time, tracks_.tracks(), *masked.picture);
}

bool CameraPipeline::Carried::was_so_before(const events::Event& event) {
  using enum events::Kind;
  if (event.kind == state) return std::exchange(scene, "") == event.state;
  if (event.kind == moved) return false;
  // A camera that is frozen or blind starts as online, until that has been noticed again.
  if (event.kind == online && (status == frozen || status == blind)) return true;
  return std::exchange(status, std::nullopt) == event.kind;
}

}  // namespace stillwatch::pipeline
