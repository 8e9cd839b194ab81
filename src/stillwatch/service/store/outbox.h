#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>

#include "stillwatch/service/store/history.h"

namespace stillwatch::service {

/// The store as a transactional outbox: each output has its place among the events, and goes on from there after an
/// outage or a restart. Events that could not be stored wait in memory, in their turn. Any thread may call it.
class Outbox {
 public:
  static constexpr size_t kMostUnstored = 10000;

  /// After the stored event `id`, and after so many unstored ones.
  struct Place {
    int64_t id = 0;
    int64_t unstored = 0;
  };
  struct Entry {
    Announcement event;
    Place after;
  };

  /// One output's way through the events. It serves one thread, but any may ask how it is doing.
  class Reader {
   public:
    /// `title` names the output in the log.
    Reader(Outbox& outbox, std::string name, std::string title);

    /// Nothing if none comes within `seconds`.
    std::optional<Entry> next(double seconds);
    /// The output needs nothing up to this place again. `sent` is false if it only passed events over.
    void confirm(Place place, bool sent);
    /// Says in the log when it has fallen behind or caught up.
    void log_progress();

    /// For how long it has not been up to date, once that is more than a moment. Else 0.
    double seconds_behind() const { return outbox_.seconds_behind(name_); }
    /// Unstored events that went by before it could read them.
    int64_t missed() const { return missed_; }

   private:
    Outbox& outbox_;
    const std::string name_;
    const std::string title_;
    Place read_;
    std::deque<Announcement> stored_;
    std::atomic<int64_t> missed_ = 0;
    bool said_behind_ = false;
  };

  explicit Outbox(const EventHistory& history) : history_(history) {}

  /// What the store held when it could first be read.
  void load(int64_t newest, const std::map<std::string, int64_t>& places);
  /// The outputs from now on. A new one takes the place of one of its kind that is gone, as after a corrected address,
  /// and else begins with the next event. The kind is the name up to its first space.
  void set_outputs(const std::vector<std::string>& names);
  void add(const std::vector<Announcement>& announcements);

  std::map<std::string, int64_t> places() const;
  /// Whether the places have changed since the last call in a way that is worth a write to the disk.
  bool take_progress() { return progressed_.exchange(false); }

 private:
  struct Output {
    Place place;
    std::optional<double> behind_since;
  };

  Place end() const { return {newest_, first_unstored_ + std::ssize(unstored_)}; }
  void note_backlog(Output& output) const;
  void assign(const std::vector<std::string>& names, std::map<std::string, Output> before);
  double seconds_behind(const std::string& name) const;

  const EventHistory& history_;
  mutable std::mutex mutex_;
  std::condition_variable added_;
  std::vector<std::string> names_;
  std::map<std::string, Output> outputs_;
  int64_t newest_ = 0;
  /// Each with the id of the stored event before it.
  std::deque<std::pair<int64_t, Announcement>> unstored_;
  int64_t first_unstored_ = 0;
  std::atomic<bool> progressed_ = false;
};

}  // namespace stillwatch::service
