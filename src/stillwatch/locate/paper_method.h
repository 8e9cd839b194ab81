#pragma once

#include <optional>

#include "stillwatch/flow/farneback.h"
#include "stillwatch/locate/method.h"
#include "stillwatch/locate/options.h"

namespace stillwatch::locate {

/// The method of Ruiz-Barroso, Castro and Guil: a network and dense flow each propose boxes, at the same time, and a
/// flow box is dropped where the network has one like it. Flow spans the whole gap between sampled frames, so its boxes
/// are smeared and many are false; this is here to be compared against.
class PaperMethod final : public Method {
 public:
  /// Without a `confidence`, the detector's usual one applies.
  PaperMethod(const PaperOptions& options, std::optional<float> confidence, Resources resources);

  std::vector<Object> look(const image::Frame& frame) override;

  // The stages of look(), for timing them apart.
  std::vector<Object> network_proposals(const image::Picture& picture) const;
  std::vector<Object> flow_proposals(const image::Picture& picture);

 private:
  PaperOptions options_;
  std::optional<float> confidence_;
  Resources resources_;
  flow::Farneback flow_;
  Size last_size_;
};

/// Non-maximum suppression within each list; then drops each flow box that a network box matches in overlap and shape.
std::vector<Object> fuse(std::vector<Object> named, std::vector<Object> moving, const PaperOptions& options);

}  // namespace stillwatch::locate
