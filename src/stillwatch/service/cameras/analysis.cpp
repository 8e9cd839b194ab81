#include "stillwatch/service/cameras/analysis.h"

#include <spdlog/spdlog.h>

namespace stillwatch::service {
namespace {

/// A camera whose frames are always late still gets the detector this often, so that objects get labels under overload.
constexpr double kMaxSecondsWithoutDetector = 5;

pipeline::LocateOptions options_of(const CameraPlan& plan) {
  pipeline::LocateOptions options = plan.config.settings.options;
  options.setup = plan.setup;
  options.learned = plan.learned;
  return options;
}

void log_status(const events::Event& event) {
  using enum events::Kind;
  if (event.kind == online) spdlog::info("{} is online", event.camera);
  if (event.kind != offline && event.kind != frozen && event.kind != blind) return;
  spdlog::warn("{} is {}{}{}", event.camera, name_of(event.kind), event.reason.empty() ? "" : ": ", event.reason);
}

}  // namespace

Analysis::Analysis(const std::shared_ptr<const CameraPlan>& plan, Networks& networks)
    : plan_(plan),
      seat_(networks.share().seat()),
      pipeline_(networks.locator().start_pipeline(plan->setup.name, options_of(*plan), pipeline::InputKind::live,
                                                  times_, seat_)) {}

void Analysis::follow(const std::shared_ptr<const CameraPlan>& plan) {
  if (std::exchange(plan_, plan) != plan) pipeline_.configure(plan->setup);
}

Moment Analysis::look(const image::Frame& frame, double clock, bool late) {
  const bool has_time = !late || frame.time > last_permit_at_ + kMaxSecondsWithoutDetector;
  std::shared_ptr<const void> permit = seat_ && has_time ? seat_->try_acquire() : nullptr;
  if (permit) last_permit_at_ = frame.time;
  pipeline_.set_budget(permit ? plan_->config.settings.options.tracking.budget : 0);
  return moment_of(pipeline_.look(frame, clock, [&] { permit.reset(); }));
}

Moment Analysis::lose(const std::string& reason, double clock) { return moment_of(pipeline_.lose(reason, clock)); }

Moment Analysis::moment_of(std::vector<events::Event> events) {
  for (const events::Event& event : events) log_status(event);
  auto snapshots = snapshots_.choose(events, pipeline_.view(), plan_->config.layout, times_);
  return {std::move(events), std::move(snapshots)};
}

}  // namespace stillwatch::service
