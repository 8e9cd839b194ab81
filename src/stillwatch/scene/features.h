#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "stillwatch/nets/backbone.h"
#include "stillwatch/scene/cutout.h"
#include "stillwatch/scene/frame_pair.h"

namespace stillwatch::scene {

/// The ways in which a glimpse is summed up. Which of them tell the states apart differs from task to task.
enum class View {
  mean,      ///< Of each channel of the backbone's last map: how much of a thing there is.
  token,     ///< A transformer's own summary.
  spread,    ///< The deviation of each channel over the map.
  extremes,  ///< Whether a thing is anywhere, however small.
  layout,    ///< On which side it is.
  motion,    ///< See motion.h.

  // No head looks at these.
  thumbnail,  ///< For finding near-duplicates.
  detail,     ///< The strength of fine detail, and the same as a share of the contrast.
};
inline constexpr std::array<std::string_view, 8> kViewNames = {"mean",   "token",  "spread",    "extremes",
                                                               "layout", "motion", "thumbnail", "detail"};

/// A view is empty where the backbone or the glimpse does not offer it.
struct Features {
  std::array<std::vector<float>, kViewNames.size()> views;

  std::vector<float>& operator[](View view) { return views.at(static_cast<size_t>(view)); }
  const std::vector<float>& operator[](View view) const { return views.at(static_cast<size_t>(view)); }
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

/// Turns glimpses into features, with one pass of the backbone each. Several threads may share one.
class Describer {
 public:
  Describer(std::shared_ptr<const nets::Backbone> backbone, const Region& region);

  Features describe(const FramePair& pair) const;
  /// The same with a thumbnail, which only examples need.
  Features describe_example(const FramePair& pair) const;
  /// The mean views of what a covered lens may show.
  std::vector<std::vector<float>> describe_covers() const;

  const nets::Backbone& backbone() const { return *backbone_; }

 private:
  std::shared_ptr<const nets::Backbone> backbone_;
  Cutout appearance_;
  Cutout motion_;
};

}  // namespace stillwatch::scene
