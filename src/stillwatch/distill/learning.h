#pragma once

#include <optional>

#include "stillwatch/config/field.h"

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
  config::Fields fields();
  void check() const { config::check(*this); }
};

/// How far a student's boxes are the teacher's: one to one, of the same kind, and with an IoU of at least a half.
struct Agreement {
  double shared = 0;
  double teachers = 0;
  double students = 0;

  /// F1, from 0 to 1. With no box on either side it is 1.
  double score() const { return teachers + students > 0 ? 2 * shared / (teachers + students) : 1; }
  /// Adds `other`, after scaling what was there by `kept`.
  void add(const Agreement& other, double kept = 1);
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
