#include "stillwatch/service/store/feed.h"

namespace stillwatch::service {

void Feed::add(std::vector<Announcement> announcements) {
  const std::lock_guard lock(mutex_);
  for (Announcement& one : announcements) kept_.push_back(std::make_shared<Announcement>(std::move(one)));
  for (; kept_.size() > kKept; ++first_) kept_.pop_front();
  added_.notify_all();
}

Feed::Place Feed::end() const {
  const std::lock_guard lock(mutex_);
  return {first_ + std::ssize(kept_)};
}

std::shared_ptr<const Announcement> Feed::next(Place& place, double seconds) const {
  std::unique_lock lock(mutex_);
  const auto has_more = [&] { return place.next < first_ + std::ssize(kept_); };
  if (!added_.wait_for(lock, std::chrono::duration<double>(seconds), has_more)) return nullptr;
  place.missed += std::max<int64_t>(first_ - place.next, 0);
  place.next = std::max(place.next, first_);
  return kept_[place.next++ - first_];
}

}  // namespace stillwatch::service
