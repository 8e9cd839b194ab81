#pragma once

#include "stillwatch/service/cameras/networks.h"
#include "stillwatch/service/teaching/fitting.h"
#include "stillwatch/service/teaching/variety.h"

namespace stillwatch::service {

/// What a model makes of a frame by itself.
struct Verdict {
  std::string state;
  float confidence = 0;
};

Verdict verdict_on(const scene::FramePair& pair, const pipeline::SceneModel& scene);

/// What is known of a course's frames without being stored: how they look, and what the model in use makes of them.
class LabelQueue {
 public:
  /// So many frames wait for a label.
  static constexpr size_t kWaiting = 60;

  /// Takes up the course's new frames, and forgets those that it has lost.
  void follow(const LabelSet& label_set, const CourseFolder& folder);
  /// Call follow() after either of these.
  void forget_sketches() { sketches_.clear(); }
  void forget_verdicts() { verdicts_.clear(); }

  const std::map<int, Verdict>& verdicts() const { return verdicts_; }
  void set_verdict(int frame, Verdict verdict) {
    verdicts_[frame] = std::move(verdict);
    queue_.reset();
  }
  /// A waiting frame that has no verdict yet.
  std::optional<int> unjudged(const LabelSet& label_set) const;

  /// Whether to keep a fresh frame, and in place of which, if there is no room.
  struct Admission {
    bool keep = false;
    std::optional<int> displaced;
  };
  Admission admit(const Sketch& fresh, const LabelSet& label_set) const;
  /// The waiting frames, the most useful first: by variety, or with a model in use by its doubt.
  std::vector<int> queue(const LabelSet& label_set) const;

 private:
  struct Parts {
    std::vector<int> waiting_ids;
    std::vector<Sketch> waiting;
    std::vector<Sketch> labelled;
  };
  Parts parts_of(const LabelSet& label_set) const;

  std::map<int, cv::Mat> sketches_;
  std::map<int, Verdict> verdicts_;
  /// Kept until something changes, since it compares each waiting frame with each labelled one.
  mutable std::optional<std::vector<int>> queue_;
};

}  // namespace stillwatch::service
