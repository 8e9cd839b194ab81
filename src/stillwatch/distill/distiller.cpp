#include "stillwatch/distill/distiller.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "stillwatch/core/error.h"
#include "stillwatch/fit/refeed.h"

namespace stillwatch::distill {
namespace {

constexpr size_t kMostLessonBytes = size_t{24} << 20;
constexpr double kLessonGap = 0.35;

/// Audits grow rarer while they go well.
constexpr double kFirstAuditGap = 5;
constexpr double kLastAuditGap = 20;
constexpr double kWorriedAuditGap = 1;
/// The audits that count are about those of the teacher's latest so many boxes.
constexpr double kRememberedBoxes = 25;
constexpr double kLeastBoxes = 6;
constexpr int kLeastAudits = 3;

constexpr int kObjectsToFit = 100;
constexpr double kSecondsToFit = 20;
constexpr int kMostDoublings = 7;
constexpr int kRounds = 120;
constexpr double kFittingShare = 1.0 / 3;
constexpr size_t kMostHeldOut = 24;

}  // namespace

config::Fields LearningOptions::fields() {
  return {
      {"quality", &quality, "Q: the agreement under which the large detector takes over", config::Range::from(0, 1)}};
}

Distiller::Distiller(const LearningOptions& options, std::optional<Student> student, PseudoLabels lessons,
                     Listener listener, Keeper keeper)
    : options_(options),
      listener_(std::move(listener)),
      keeper_(std::move(keeper)),
      student_(std::move(student)),
      lessons_(std::move(lessons)) {
  options.check();
  if (options.only_gather) audit_at_ = 0;
}

bool Distiller::wants_lesson(double time) const {
  return !trusted_ && (!lesson_at_ || time >= *lesson_at_ + (options_.only_gather ? 0 : kLessonGap));
}

float Distiller::object_size(const PseudoLabelledFrame& lesson, Size working) {
  if (student_) return student_->shapes.typical_size(working);
  for (const Object& object : lesson.objects)
    object_size_ = std::lerp(object_size_.value_or(track::size_of(object.box)), track::size_of(object.box), 0.03F);
  return object_size_.value_or(track::size_of(Box::covering(working)));
}

void Distiller::take(PseudoLabelledFrame lesson, double time, bool checked) {
  const double gap = time - std::exchange(lesson_at_, time).value_or(time);
  if (checked && options_.only_gather) audit_at_ = time + kLessonGap;
  if (checked && student_) audit(lesson, time);
  // Without this, a night of rain would push out all that the day had taught.
  const bool follows_objects = !lessons_.empty() && !lessons_.back()->objects.empty();
  if (lesson.changes.patches.empty() || (lesson.objects.empty() && !lesson.mistaken && !follows_objects)) return;
  if (!lesson.objects.empty()) news_.seconds += std::min(gap, 1.0);
  ++news_.lessons;
  news_.objects += static_cast<int>(lesson.objects.size());
  lessons_.push_back(std::make_shared<const PseudoLabelledFrame>(std::move(lesson)));
  if (fitting_) held_out_.push_back(lessons_.back());
  if (held_out_.size() > kMostHeldOut) {
    if (count_bytes(lessons_) < kMostLessonBytes / 2) fitting_->add({held_out_.front()});
    held_out_.erase(held_out_.begin());
  }
  if (count_bytes(lessons_) > kMostLessonBytes) thin_out(lessons_, kMostLessonBytes * 3 / 4);
  start_fitting_if_due(time);
}

void Distiller::audit(PseudoLabelledFrame& lesson, double time) {
  const Agreement now = agreement_on(lesson, *student_);
  lesson.mistaken = now.score() < options_.quality;
  const double boxes = std::max(now.teachers, now.students);
  agreement_.add(now, std::exp(-std::min(boxes / kRememberedBoxes, 0.3)));
  audits_ += boxes > 0 ? 1 : 0;
  const std::optional<double> score = status().agreement;
  if (trusted_) {
    audit_gap_ = lesson.mistaken ? kWorriedAuditGap : std::clamp(2 * audit_gap_, kFirstAuditGap, kLastAuditGap);
    audit_at_ = time + audit_gap_;
    if (agreement_.score() >= options_.quality) return;
    tell(time, std::format("the teacher takes over, as the student agrees with it on only {:.0f} %",
                           100 * agreement_.score()));
    trusted_ = false;
    failed_trial_ = true;
    audit_at_ = HUGE_VAL;
    news_ = {};
  } else if (score && *score >= options_.pass_mark()) {
    tell(time, std::format("the student takes over, as it agrees with the teacher on {:.0f} %", 100 * *score));
    trusted_ = true;
    audit_gap_ = kFirstAuditGap;
    audit_at_ = time + audit_gap_;
  } else if (score && *score < options_.quality && !std::exchange(failed_trial_, true)) {
    tell(time,
         std::format("the teacher goes on answering, as the student agrees with it on only {:.0f} %", 100 * *score));
  }
  // A student that has lasted has earned a quick refit when it does fail.
  if (trusted_ && audit_gap_ >= kLastAuditGap) fits_ = 0;
}

void Distiller::start_trial() {
  trusted_ = failed_trial_ = false;
  agreement_ = {};
  audits_ = 0;
  news_ = {};
  audit_at_ = HUGE_VAL;
}

void Distiller::distrust(double time) {
  if (!trusted_) return;
  tell(time, "the teacher takes over, as the whole picture has changed");
  start_trial();
}

void Distiller::start_fitting_if_due(double time) {
  const int patience = 1 << std::min(fits_, kMostDoublings);
  if (options_.only_gather || trusted_ || fitting_ || news_.objects < kObjectsToFit * patience ||
      news_.seconds < kSecondsToFit * patience || count_objects(lessons_) == 0)
    return;
  tell(time, std::format("fitting a student to {} frames", lessons_.size()));
  fitting_.emplace(lessons_, kRounds * std::min(patience, 3));
  // What the camera sees now must outweigh the earlier lessons, where the two disagree.
  const auto recent = std::min<ptrdiff_t>(news_.lessons, std::ssize(lessons_));
  for (ptrdiff_t weight = recent; recent > 0 && weight < std::ssize(lessons_) - recent; weight += recent)
    fitting_->add({lessons_.end() - recent, lessons_.end()});
  ++fits_;
  news_ = {};
  credit_.clear();
}

double Distiller::study(double time, double budget, ThreadPool& pool) {
  credit_.refill(time, kFittingShare * budget, 2 * Fitting::kRoundSeconds);
  if (!fitting_) return budget;
  if (fitting_->done()) {
    if (count_objects(held_out_) >= kLeastBoxes) finish_fitting(time);
    return budget;
  }
  if (budget > 0 && credit_.tokens() >= Fitting::kRoundSeconds) {
    credit_.spend(Fitting::kRoundSeconds);
    fitting_->run_round(pool);
  }
  return (1 - kFittingShare) * budget;
}

void Distiller::finish_fitting(double time) {
  const PseudoLabels held_out = std::exchange(held_out_, {});
  const fit::Comparison scores{student_ ? agreement_on(held_out, *student_).score() : 0,
                               agreement_on(held_out, fitting_->student()).score(), count_objects(held_out)};
  const fit::Refeed refeed =
      fit::refeed(trusted_ ? scores.old_model : 0, options_.quality, [&] { return fit::Trial{scores}; });
  if (refeed.outcome == fit::Refeed::Outcome::replaced || !student_) {
    tell(time,
         std::format("a new student agrees with the teacher on {:.0f} % of later footage", 100 * scores.new_model));
    student_ = fitting_->student();
    start_trial();
    if (keeper_) keeper_(*student_, lessons_);
  }
  fitting_.reset();
}

void Distiller::tell(double time, const std::string& news) const {
  if (listener_) listener_(std::format("at {:.1f} s, {}", time, news));
}

LearningStatus Distiller::status() const {
  const double boxes = (agreement_.teachers + agreement_.students) / 2;
  const bool is_known = trusted_ || audits_ >= kLeastBoxes || (audits_ >= kLeastAudits && boxes >= kLeastBoxes);
  return {trusted_, student_.has_value(), fitting_.has_value(),
          is_known ? std::optional(agreement_.score()) : std::nullopt, static_cast<int>(lessons_.size())};
}

}  // namespace stillwatch::distill
