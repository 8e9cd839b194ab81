#pragma once

#include <cmath>
#include <functional>
#include <optional>

#include "stillwatch/core/token_bucket.h"
#include "stillwatch/distill/fitting.h"
#include "stillwatch/distill/learning.h"

namespace stillwatch::distill {

/// One camera's student and its lessons: decides whether the student may answer, when it is audited, and when a new one
/// is fitted. Like the teacher's calls, fitting goes by video time and fixed prices, so a file's results never vary.
class Distiller {
 public:
  /// Hears of each change of status, with a sentence for the log.
  using Listener = std::function<void(const std::string& news)>;
  /// Is handed each new student, to store.
  using Keeper = std::function<void(const Student&, const PseudoLabels&)>;

  /// A `student` from before starts on trial, as every new one does.
  Distiller(const LearningOptions& options, std::optional<Student> student, PseudoLabels lessons,
            Listener listener = {}, Keeper keeper = {});

  /// Null while the teacher answers.
  const Student* answering() const { return trusted_ ? &*student_ : nullptr; }
  bool audit_due(double time) const { return time >= audit_at_; }
  /// Whether a frame that the teacher was not asked about would make a lesson.
  bool wants_lesson(double time) const;
  /// For changes_in(). It goes by `lesson` until there is a student.
  float object_size(const PseudoLabelledFrame& lesson, Size working);

  /// Takes a lesson. If the teacher has just `checked` it, it is an audit too.
  void take(PseudoLabelledFrame lesson, double time, bool checked);
  /// The view has changed, so the student must prove itself again.
  void distrust(double time);
  /// Goes on with any fitting, and returns what that leaves of the `budget`, in cores.
  double study(double time, double budget, ThreadPool& pool);

  const PseudoLabels& lessons() const { return lessons_; }
  LearningStatus status() const;

 private:
  void audit(PseudoLabelledFrame& lesson, double time);
  void start_trial();
  void start_fitting_if_due(double time);
  void finish_fitting(double time);
  void tell(double time, const std::string& news) const;

  LearningOptions options_;
  Listener listener_;
  Keeper keeper_;

  std::optional<Student> student_;
  bool trusted_ = false;
  bool failed_trial_ = false;
  /// Older audits count for less.
  Agreement agreement_;
  int audits_ = 0;
  double audit_at_ = HUGE_VAL;
  double audit_gap_ = 0;

  PseudoLabels lessons_;
  std::optional<double> lesson_at_;
  std::optional<float> object_size_;
  /// Since the last fit began or the student last answered: objects, and seconds in which there were some.
  struct {
    int lessons = 0;
    int objects = 0;
    double seconds = 0;
  } news_;
  /// Fits since a student last answered. Each doubles the wait for the next.
  int fits_ = 0;

  std::optional<Fitting> fitting_;
  /// The latest lessons that came after the fit began.
  PseudoLabels held_out_;
  TokenBucket credit_;
};

}  // namespace stillwatch::distill
