#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "stillwatch/nets/backbone.h"
#include "stillwatch/scene/cutout.h"
#include "stillwatch/scene/frame_pair.h"

namespace stillwatch::scene {

/// The feature vectors of a frame pair, most of them pooled from the backbone's last map. Which of them tell the states
/// apart differs from task to task.
enum class View {
  mean,      ///< Of each channel of the backbone's last map: how much of a thing there is.
  token,     ///< A transformer's own summary.
  spread,    ///< The deviation of each channel over the map.
  extremes,  ///< Each channel's extremes: whether a thing is anywhere, however small.
  layout,    ///< Each channel's first moments: on which side a thing is.
  motion,    ///< See motion.h.

  // No head looks at these.
  thumbnail,  ///< For finding near-duplicates.
  detail,     ///< The strength of fine detail, and the same as a share of the contrast.
};
inline constexpr std::array<std::string_view, 8> kViewNames = {"mean",   "token",  "spread",    "extremes",
                                                               "layout", "motion", "thumbnail", "detail"};

/// A view is empty where the backbone or the frame pair does not offer it.
struct Features {
  std::array<std::vector<float>, kViewNames.size()> views;

  std::vector<float>& operator[](View view) { return views.at(std::to_underlying(view)); }
  const std::vector<float>& operator[](View view) const { return views.at(std::to_underlying(view)); }
  bool has(View view) const { return !(*this)[view].empty(); }
};

/// All that it takes to get the same features on another machine.
struct BackboneSource {
  std::string name;
  std::string onnx;  ///< The bytes of the user's file, if it is no built-in network.
  nets::Precision precision = nets::Precision::automatic;

  /// Runs at the stored precision, unless `runtime` names another or the device lacks it.
  std::shared_ptr<const nets::Backbone> load(nets::RuntimeOptions runtime) const;
  bool operator==(const BackboneSource&) const = default;
};

/// Feature extraction, with one pass of the backbone for each frame pair. Several threads may share one.
class Describer {
 public:
  Describer(std::shared_ptr<const nets::Backbone> backbone, const Region& region);

  Features describe(const FramePair& pair) const;
  /// The same with a thumbnail, which only examples need.
  Features describe_example(const FramePair& pair) const;
  /// View::mean of synthetic pictures of a covered lens.
  std::vector<std::vector<float>> describe_covers() const;

  const nets::Backbone& backbone() const { return *backbone_; }

 private:
  std::shared_ptr<const nets::Backbone> backbone_;
  Cutout appearance_;
  Cutout motion_;
};

}  // namespace stillwatch::scene
