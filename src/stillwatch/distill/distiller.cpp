#include "stillwatch/distill/distiller.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "stillwatch/core/error.h"
#include "stillwatch/fit/refeed.h"

namespace stillwatch::distill {
namespace {

constexpr size_t kMostSampleBytes = size_t{24} << 20;
constexpr double kSampleGap = 0.35;

/// Audits grow rarer while they go well.
constexpr double kFirstAuditGap = 5;
constexpr double kLastAuditGap = 20;
constexpr double kAuditGapAfterFailure = 1;
/// Agreement is averaged over about this many of the teacher's latest boxes.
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

Distiller::Distiller(const LearningOptions& options, std::optional<Student> student, PseudoLabels samples,
                     Listener listener, Saver saver)
    : options_(options),
      listener_(std::move(listener)),
      saver_(std::move(saver)),
      student_(std::move(student)),
      samples_(std::move(samples)) {
  options.check();
  if (options.only_gather) audit_at_ = 0;
}

bool Distiller::wants_sample(double time) const {
  return !trusted_ && (!sampled_at_ || time >= *sampled_at_ + (options_.only_gather ? 0 : kSampleGap));
}

float Distiller::object_size(const PseudoLabelledFrame& sample, Size working) {
  if (student_) return student_->shapes.typical_size(working);
  for (const Object& object : sample.objects)
    object_size_ = std::lerp(object_size_.value_or(track::size_of(object.box)), track::size_of(object.box), 0.03F);
  return object_size_.value_or(track::size_of(Box::covering(working)));
}

void Distiller::take(PseudoLabelledFrame sample, double time, bool checked) {
  const double gap = time - std::exchange(sampled_at_, time).value_or(time);
  if (checked && options_.only_gather) audit_at_ = time + kSampleGap;
  if (checked && student_) audit(sample, time);
  // Most samples without objects are dropped, or a night of rain would push out all of the day's.
  const bool follows_objects = !samples_.empty() && !samples_.back()->objects.empty();
  if (sample.changes.patches.empty() || (sample.objects.empty() && !sample.hard && !follows_objects)) return;
  if (!sample.objects.empty()) since_fit_.seconds += std::min(gap, 1.0);
  ++since_fit_.samples;
  since_fit_.objects += static_cast<int>(sample.objects.size());
  samples_.push_back(std::make_shared<const PseudoLabelledFrame>(std::move(sample)));
  if (fitting_) held_out_.push_back(samples_.back());
  if (held_out_.size() > kMostHeldOut) {
    if (count_bytes(samples_) < kMostSampleBytes / 2) fitting_->add({held_out_.front()});
    held_out_.erase(held_out_.begin());
  }
  if (count_bytes(samples_) > kMostSampleBytes) thin_out(samples_, kMostSampleBytes * 3 / 4);
  start_fitting_if_due(time);
}

void Distiller::audit(PseudoLabelledFrame& sample, double time) {
  const Agreement now = agreement_on(sample, *student_);
  sample.hard = now.score() < options_.quality;
  const double boxes = std::max(now.teachers, now.students);
  agreement_.add(now, std::exp(-std::min(boxes / kRememberedBoxes, 0.3)));
  audits_ += boxes > 0 ? 1 : 0;
  const std::optional<double> score = status().agreement;
  if (trusted_) {
    audit_gap_ = sample.hard ? kAuditGapAfterFailure : std::clamp(2 * audit_gap_, kFirstAuditGap, kLastAuditGap);
    audit_at_ = time + audit_gap_;
    if (agreement_.score() >= options_.quality) return;
    notify(time, std::format("the teacher takes over, as the student agrees with it on only {:.0f} %",
                             100 * agreement_.score()));
    trusted_ = false;
    failed_trial_ = true;
    audit_at_ = HUGE_VAL;
    since_fit_ = {};
  } else if (score && *score >= options_.pass_mark()) {
    notify(time, std::format("the student takes over, as it agrees with the teacher on {:.0f} %", 100 * *score));
    trusted_ = true;
    audit_gap_ = kFirstAuditGap;
    audit_at_ = time + audit_gap_;
  } else if (score && *score < options_.quality && !std::exchange(failed_trial_, true)) {
    notify(time,
           std::format("the teacher goes on answering, as the student agrees with it on only {:.0f} %", 100 * *score));
  }
  // A student that has lasted is refitted without backoff when it does fail.
  if (trusted_ && audit_gap_ >= kLastAuditGap) fits_ = 0;
}

void Distiller::start_trial() {
  trusted_ = failed_trial_ = false;
  agreement_ = {};
  audits_ = 0;
  since_fit_ = {};
  audit_at_ = HUGE_VAL;
}

void Distiller::hide(const std::vector<Region>& masks) {
  if (std::exchange(hidden_, masks) == masks || masks.empty()) return;
  samples_ = with_masks_hidden(samples_, masks);
  fitting_.reset();
  held_out_.clear();
}

void Distiller::distrust(double time) {
  if (!trusted_) return;
  notify(time, "the teacher takes over, as the whole picture has changed");
  start_trial();
}

void Distiller::start_fitting_if_due(double time) {
  const int backoff = 1 << std::min(fits_, kMostDoublings);
  if (options_.only_gather || trusted_ || fitting_ || since_fit_.objects < kObjectsToFit * backoff ||
      since_fit_.seconds < kSecondsToFit * backoff || count_objects(samples_) == 0)
    return;
  notify(time, std::format("fitting a student to {} frames", samples_.size()));
  fitting_.emplace(samples_, kRounds * std::min(backoff, 3));
  // What the camera sees now must outweigh the earlier samples, where the two disagree.
  const auto recent = std::min<ptrdiff_t>(since_fit_.samples, std::ssize(samples_));
  for (ptrdiff_t weight = recent; recent > 0 && weight < std::ssize(samples_) - recent; weight += recent)
    fitting_->add({samples_.end() - recent, samples_.end()});
  ++fits_;
  since_fit_ = {};
  credit_.clear();
}

double Distiller::continue_fitting(double time, double budget, ThreadPool& pool) {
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
    notify(time,
           std::format("a new student agrees with the teacher on {:.0f} % of later footage", 100 * scores.new_model));
    student_ = fitting_->student();
    start_trial();
    if (saver_) saver_(*student_, samples_);
  }
  fitting_.reset();
}

void Distiller::notify(double time, const std::string& message) const {
  if (listener_) listener_(std::format("at {:.1f} s, {}", time, message));
}

LearningStatus Distiller::status() const {
  const double boxes = (agreement_.teachers + agreement_.students) / 2;
  const bool is_known = trusted_ || audits_ >= kLeastBoxes || (audits_ >= kLeastAudits && boxes >= kLeastBoxes);
  return {trusted_, student_.has_value(), fitting_.has_value(),
          is_known ? std::optional(agreement_.score()) : std::nullopt, static_cast<int>(samples_.size())};
}

}  // namespace stillwatch::distill
