#include "stillwatch/pipeline/camera/camera_locator.h"

#include <cmath>

#include "stillwatch/discover/namer.h"
#include "stillwatch/distill/distiller.h"
#include "stillwatch/locate/method.h"
#include "stillwatch/pipeline/camera/discovered_names.h"

namespace stillwatch::pipeline {

Box as_reported(const Box& box, Size picture) {
  const auto tenths = [](float value) { return std::round(value * 10) / 10; };
  const Box shown = intersection(box, Box::covering(picture));
  return {tenths(shown.left), tenths(shown.top), tenths(shown.width), tenths(shown.height)};
}

CameraLocator::CameraLocator(std::string name, locate::Selection selection, std::unique_ptr<locate::Method> method,
                             std::shared_ptr<const DiscoveredNames> names, StageTimes& times,
                             std::shared_ptr<const distill::Distiller> distiller)
    : name_(std::move(name)),
      selection_(std::move(selection)),
      method_(std::move(method)),
      names_(std::move(names)),
      times_(&times),
      distiller_(std::move(distiller)) {
  if (names_) namer_ = std::make_unique<discover::Namer>(names_->describer());
}

CameraLocator::CameraLocator(CameraLocator&&) noexcept = default;
CameraLocator& CameraLocator::operator=(CameraLocator&&) noexcept = default;
CameraLocator::~CameraLocator() = default;

Located CameraLocator::look(const image::Frame& frame) {
  Located located{name_, frame.index, frame.time, frame.picture->size(), method_->look(frame)};
  for (Object& object : located.objects) object.box = as_reported(object.box, located.size);
  std::erase_if(located.objects, [](const Object& object) { return object.box.empty(); });
  if (namer_) {
    const auto timing = times_->measure("names");
    namer_->name(located, *frame.picture, names_->recogniser());
  }
  std::erase_if(located.objects, [&](const Object& object) { return !selection_.wants(object, located.size); });
  if (distiller_) located.by_student = distiller_->answering() != nullptr;
  return located;
}

std::optional<distill::LearningStatus> CameraLocator::learning() const {
  return distiller_ ? std::optional(distiller_->status()) : std::nullopt;
}

void CameraLocator::set_budget(double cores) { method_->set_budget(cores); }

void CameraLocator::watch_for(const std::vector<std::string>& classes) { method_->watch_for(classes); }

void CameraLocator::resume(int last_id, const std::vector<Object>& standing) { method_->resume(last_id, standing); }

bool CameraLocator::has_surveyed() const { return method_->has_surveyed(); }

void CameraLocator::set_masks(std::vector<Region> masks) {
  method_->set_masks(masks);
  selection_.masks = std::move(masks);
}

}  // namespace stillwatch::pipeline
