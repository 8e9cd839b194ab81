#include "stillwatch/service/store/outbox.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <thread>

#include "stillwatch/core/timing.h"

namespace stillwatch::service {
namespace {

constexpr double kBehindSeconds = 3;
constexpr int kEventsReadAtOnce = 200;

}  // namespace

void Outbox::load(int64_t newest, const std::map<std::string, int64_t>& places) {
  const std::lock_guard lock(mutex_);
  newest_ = newest;
  std::map<std::string, Output> stored;
  for (const auto& [name, id] : places) stored[name].place.id = std::min(id, newest);
  const std::map<std::string, Output> before = outputs_;
  assign(names_, std::move(stored));
  for (const auto& [name, output] : before) outputs_[name].place.unstored = output.place.unstored;
}

void Outbox::set_outputs(const std::vector<std::string>& names) {
  const std::lock_guard lock(mutex_);
  assign(names_ = names, outputs_);
}

void Outbox::assign(const std::vector<std::string>& names, std::map<std::string, Output> before) {
  outputs_.clear();
  for (const std::string& name : names) outputs_.insert(before.extract(name));
  for (const std::string& name : names) {
    if (!outputs_.contains(name)) {
      const std::string kind = name.substr(0, name.find(' '));
      const auto gone = std::ranges::find_if(before, [&](const auto& other) { return other.first.starts_with(kind); });
      outputs_[name] = gone != before.end() ? before.extract(gone).mapped() : Output{end()};
    }
    note_backlog(outputs_[name]);
  }
  progressed_ = true;
}

void Outbox::add(const std::vector<Announcement>& announcements) {
  const std::lock_guard lock(mutex_);
  for (const Announcement& one : announcements) {
    newest_ = one.id.value_or(newest_);
    if (!one.id) unstored_.emplace_back(newest_, one);
  }
  for (; unstored_.size() > kMostUnstored; ++first_unstored_) unstored_.pop_front();
  for (auto& [name, output] : outputs_) note_backlog(output);
  added_.notify_all();
}

void Outbox::note_backlog(Output& output) const {
  const bool has_backlog = output.place.id < end().id || output.place.unstored < end().unstored;
  output.behind_since = has_backlog ? std::optional(output.behind_since.value_or(wall_seconds())) : std::nullopt;
}

std::map<std::string, int64_t> Outbox::places() const {
  const std::lock_guard lock(mutex_);
  std::map<std::string, int64_t> places;
  for (const auto& [name, output] : outputs_) places[name] = output.place.id;
  return places;
}

double Outbox::seconds_behind(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto output = outputs_.find(name);
  if (output == outputs_.end() || !output->second.behind_since) return 0;
  const double seconds = wall_seconds() - *output->second.behind_since;
  return seconds > kBehindSeconds ? seconds : 0;
}

Outbox::Reader::Reader(Outbox& outbox, std::string name, std::string title)
    : outbox_(outbox), name_(std::move(name)), title_(std::move(title)) {}

std::optional<Outbox::Entry> Outbox::Reader::next(double seconds) {
  std::unique_lock lock(outbox_.mutex_);
  const auto has_more = [&] {
    const auto output = outbox_.outputs_.find(name_);
    if (output == outbox_.outputs_.end()) return false;
    read_ = {std::max(read_.id, output->second.place.id), std::max(read_.unstored, output->second.place.unstored)};
    return read_.id < outbox_.end().id || read_.unstored < outbox_.end().unstored;
  };
  if (!outbox_.added_.wait_for(lock, std::chrono::duration<double>(seconds), has_more)) return std::nullopt;
  missed_ += std::max<int64_t>(outbox_.first_unstored_ - read_.unstored, 0);
  read_.unstored = std::max(read_.unstored, outbox_.first_unstored_);
  const Place end = outbox_.end();
  std::optional<std::pair<int64_t, Announcement>> unstored;
  if (read_.unstored < end.unstored) unstored = outbox_.unstored_[read_.unstored - outbox_.first_unstored_];
  lock.unlock();

  bool readable = true;
  try {
    if (stored_.empty() && read_.id < end.id) stored_.assign_range(outbox_.history_.after(read_.id, kEventsReadAtOnce));
  } catch (const std::exception& error) {
    spdlog::debug("{} cannot read the store: {}", title_, error.what());
    readable = false;
  }
  if (unstored && (stored_.empty() || unstored->first < *stored_.front().id)) {
    ++read_.unstored;
    return Entry{std::move(unstored->second), read_};
  }
  if (!stored_.empty()) {
    read_.id = *stored_.front().id;
    Entry entry{std::move(stored_.front()), read_};
    stored_.pop_front();
    return entry;
  }
  if (readable) {  // Retention has taken the rest.
    read_.id = end.id;
    confirm(read_, false);
  } else {
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  }
  return std::nullopt;
}

void Outbox::Reader::confirm(Place place, bool sent) {
  const std::lock_guard lock(outbox_.mutex_);
  const auto found = outbox_.outputs_.find(name_);
  if (found == outbox_.outputs_.end()) return;
  Output& output = found->second;
  output.place = {std::max(output.place.id, place.id), std::max(output.place.unstored, place.unstored)};
  outbox_.note_backlog(output);
  if (sent) outbox_.progressed_ = true;
}

void Outbox::Reader::log_progress() {
  const bool behind = seconds_behind() > 0;
  if (std::exchange(said_behind_, behind) == behind) return;
  if (behind) {
    spdlog::warn("{} is behind; its events wait for it", title_);
  } else {
    spdlog::info("{} has caught up", title_);
  }
}

}  // namespace stillwatch::service
