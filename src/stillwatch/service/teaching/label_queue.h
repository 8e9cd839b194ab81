#pragma once

#include "stillwatch/service/cameras/networks.h"
#include "stillwatch/service/teaching/fitting.h"
#include "stillwatch/service/teaching/variety.h"

namespace stillwatch::service {

/// A model's prediction for one frame, without smoothing over time.
struct StatePrediction {
  std::string state;
  float confidence = 0;
};

StatePrediction predict_state(const scene::FramePair& pair, const pipeline::SceneModel& scene);

/// Active learning: decides which unlabelled frames to keep, and which to ask about first. It holds each frame's sketch
/// and the current model's prediction, in memory only.
class LabelQueue {
 public:
  /// The most frames that wait for a label.
  static constexpr size_t kWaiting = 60;

  /// Adds the label set's new frames, and drops those that are no longer in it.
  void follow(const LabelSet& label_set, const LabelSetFolder& folder, const std::vector<Region>& privacy);
  /// Call follow() after either of these.
  void forget_sketches() { sketches_.clear(); }
  void forget_predictions() { predictions_.clear(); }

  const std::map<int, StatePrediction>& predictions() const { return predictions_; }
  void set_prediction(int frame, StatePrediction prediction) {
    predictions_[frame] = std::move(prediction);
    queue_.reset();
  }
  /// A waiting frame that has no prediction yet.
  std::optional<int> unclassified(const LabelSet& label_set) const;

  /// Whether to keep a fresh frame, and in place of which, if there is no room.
  struct Admission {
    bool keep = false;
    std::optional<int> displaced;
  };
  Admission admit(const Sketch& fresh, const LabelSet& label_set) const;
  /// The waiting frames, the most useful first: by diversity or, with a model in use, by its uncertainty.
  std::vector<int> queue(const LabelSet& label_set) const;

 private:
  struct Parts {
    std::vector<int> waiting_ids;
    std::vector<Sketch> waiting;
    std::vector<Sketch> labelled;
  };
  Parts parts_of(const LabelSet& label_set) const;

  std::map<int, cv::Mat> sketches_;
  std::map<int, StatePrediction> predictions_;
  /// Kept until something changes, since it compares each waiting frame with each labelled one.
  mutable std::optional<std::vector<int>> queue_;
};

}  // namespace stillwatch::service
