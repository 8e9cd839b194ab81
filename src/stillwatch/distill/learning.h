#pragma once

#include <optional>

// What callers need of the student, without its workings.
namespace stillwatch::distill {

class Distiller;
struct Learned;

struct LearningOptions {
  /// reFeed's Q: the agreement with the teacher, from 0 to 1, under which the student may not answer.
  double quality = 0.7;
  /// Only gathers lessons, as densely as the budget allows, for a caller that fits them itself.
  bool only_gather = false;

  /// What a student must reach to take over. It is above Q, so that one near the bar does not come and go.
  double pass_mark() const { return quality + 0.3 * (1 - quality); }
  void check() const;
};

struct LearningStatus {
  bool student_answers = false;
  bool has_student = false;
  bool fitting = false;
  /// Of the latest audits, once there have been enough.
  std::optional<double> agreement;
  int lessons = 0;
};

}  // namespace stillwatch::distill
