#pragma once

#include <cmath>
#include <functional>
#include <optional>

#include "stillwatch/core/token_bucket.h"
#include "stillwatch/distill/fitting.h"
#include "stillwatch/distill/learning.h"

namespace stillwatch::distill {

/// Online knowledge distillation for one camera, from the large detector (the teacher) to a small one (the student).
/// Collects samples, which are pseudo-labelled frames, and decides when a student is fitted, whether it may answer, and
/// when it is audited against the teacher. Like the teacher's calls, fitting is budgeted by video time at fixed prices,
/// so a file's results never vary.
class Distiller {
 public:
  /// Called at each change of status, with a sentence for the log.
  using Listener = std::function<void(const std::string& message)>;
  /// Called with each new student, to store it.
  using Saver = std::function<void(const Student&, const PseudoLabels&)>;

  /// Like a new student, a stored `student` must pass audits before it answers.
  Distiller(const LearningOptions& options, std::optional<Student> student, PseudoLabels samples,
            Listener listener = {}, Saver saver = {});

  /// Null while the teacher answers.
  const Student* answering() const { return trusted_ ? &*student_ : nullptr; }
  bool audit_due(double time) const { return time >= audit_at_; }
  /// Whether to take a sample from a frame that the teacher was not asked about.
  bool wants_sample(double time) const;
  /// For changes_in(). Until there is a student, it is a running mean over the samples given here.
  float object_size(const PseudoLabelledFrame& sample, Size working);

  /// If the teacher has just `checked` the sample, the student is also audited on it.
  void take(PseudoLabelledFrame sample, double time, bool checked);
  /// Wipes what the masks cover from the samples that it already has.
  void hide(const std::vector<Region>& masks);
  /// Call when the view has changed: the student must pass audits again.
  void distrust(double time);
  /// Continues any fitting, and returns what that leaves of the `budget`, in cores.
  double continue_fitting(double time, double budget, ThreadPool& pool);

  const PseudoLabels& samples() const { return samples_; }
  LearningStatus status() const;

 private:
  void audit(PseudoLabelledFrame& sample, double time);
  void start_trial();
  void start_fitting_if_due(double time);
  void finish_fitting(double time);
  void notify(double time, const std::string& message) const;

  LearningOptions options_;
  Listener listener_;
  Saver saver_;

  std::optional<Student> student_;
  bool trusted_ = false;
  bool failed_trial_ = false;
  /// Older audits count for less.
  Agreement agreement_;
  int audits_ = 0;
  double audit_at_ = HUGE_VAL;
  double audit_gap_ = 0;

  PseudoLabels samples_;
  std::vector<Region> hidden_;
  std::optional<double> sampled_at_;
  std::optional<float> object_size_;
  /// Since the last fit began or the student last answered: objects, and seconds in which there were some.
  struct {
    int samples = 0;
    int objects = 0;
    double seconds = 0;
  } since_fit_;
  /// Fits since a student last answered. Each doubles the wait for the next.
  int fits_ = 0;

  std::optional<Fitting> fitting_;
  /// The latest samples taken after the fit began, on which the new student is validated.
  PseudoLabels held_out_;
  TokenBucket credit_;
};

}  // namespace stillwatch::distill
