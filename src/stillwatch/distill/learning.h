#pragma once

#include <optional>

#include "stillwatch/config/field.h"

// Options and status of distillation, for callers that do not need the student's own headers.
namespace stillwatch::distill {

class Distiller;
struct Learned;

struct LearningOptions {
  /// reFeed's Q: the agreement with the teacher, from 0 to 1, under which the student may not answer.
  double quality = 0.7;
  /// Only gathers samples, as densely as the budget allows, for a caller that fits them itself.
  bool only_gather = false;

  /// The agreement that a student needs to take over. It is above Q, for hysteresis.
  double pass_mark() const { return quality + 0.3 * (1 - quality); }
  config::Fields fields();
  void check() const { config::check(*this); }
};

/// Counts of the student's boxes, the teacher's, and their matches: one to one, both people or both not, and with an
/// IoU of at least 0.5.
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
  int samples = 0;
};

}  // namespace stillwatch::distill
