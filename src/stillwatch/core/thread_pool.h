#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace stillwatch {

/// The cores that this process may use.
int available_cores();

/// Shares loops between the calling thread and `threads - 1` workers. A pool of one starts no thread.
/// Loops may nest, and several threads may call at once.
class ThreadPool {
 public:
  explicit ThreadPool(int threads = 1);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  int threads() const { return static_cast<int>(workers_.size()) + 1; }

  /// Calls task(0) to task(count - 1), started in that order, and returns when all have ended.
  /// After an exception no further task starts, and the first one is thrown here.
  void for_each(int count, const std::function<void(int)>& task);

 private:
  struct Loop;
  void run_next(Loop& loop, std::unique_lock<std::mutex>& lock);
  void work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Loop*> unstarted_;
  bool closing_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace stillwatch
