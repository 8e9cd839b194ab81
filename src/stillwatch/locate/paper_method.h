#pragma once

#include <optional>

#include "stillwatch/flow/farneback.h"
#include "stillwatch/locate/method.h"

namespace stillwatch::locate {

/// The paper's thresholds, under its names. It gives no flow settings; those are from its authors' later code.
struct PaperOptions {
  float min_flow = 0.7F;    ///< T_F, in pixels of the flow image.
  float min_area = 100;     ///< T_A, likewise.
  float max_iou = 0.4F;     ///< T_I.
  float same_shape = 0.5F;  ///< T_AR: the smaller aspect ratio over the larger.
  Size flow_size{720, 405};
  Size network_size{640, 384};  ///< For a detector that takes any size.
  int blur = 7;                 ///< The side of the Gaussian before the flow.
  int median = 5;               ///< The side of the median filter on the moving mask.
  flow::Options flow = flow::Options::paper();

  void check() const;
};

/// The method of Ruiz-Barroso, Castro and Guil: a network and dense flow each propose boxes, at the same time, and a
/// flow box is dropped where the network has one like it. Flow spans the whole gap between sampled frames, so its boxes
/// are smeared and many are false; this is here to be compared against.
class PaperMethod final : public Method {
 public:
  /// Without a `confidence`, the detector's usual one applies.
  PaperMethod(const PaperOptions& options, std::optional<float> confidence, Resources resources);

  std::vector<Object> look(const image::Frame& frame, bool reported) override;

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

/// Suppresses overlaps within each proposer, then drops each flow box that a network box stands for.
std::vector<Object> fuse(std::vector<Object> named, std::vector<Object> moving, const PaperOptions& options);

}  // namespace stillwatch::locate
