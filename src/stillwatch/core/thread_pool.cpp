#include "stillwatch/core/thread_pool.h"

#include <sched.h>

#include <exception>

namespace stillwatch {

int available_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

struct ThreadPool::Loop {
  const std::function<void(int)>& task;
  int count;
  int started = 0;
  int running = 0;
  std::exception_ptr failure;
};

ThreadPool::ThreadPool(int threads) {
  for (int i = 1; i < threads; ++i) workers_.emplace_back([this] { work(); });
}

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::for_each(int count, const std::function<void(int)>& task) {
  if (workers_.empty() || count <= 1) {
    for (int i = 0; i < count; ++i) task(i);
    return;
  }
  Loop loop{task, count};
  std::unique_lock lock(mutex_);
  unstarted_.push_back(&loop);
  changed_.notify_all();
  while (loop.started < loop.count) run_next(loop, lock);
  changed_.wait(lock, [&] { return loop.running == 0; });
  if (loop.failure) std::rethrow_exception(loop.failure);
}

void ThreadPool::run_next(Loop& loop, std::unique_lock<std::mutex>& lock) {
  const int index = loop.started++;
  if (loop.started == loop.count) std::erase(unstarted_, &loop);
  if (loop.failure) return;
  ++loop.running;
  lock.unlock();
  std::exception_ptr failure;
  try {
    loop.task(index);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  if (!loop.failure) loop.failure = failure;
  if (--loop.running == 0) changed_.notify_all();
}

void ThreadPool::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return closing_ || !unstarted_.empty(); });
    if (closing_) return;
    run_next(*unstarted_.front(), lock);
  }
}

}  // namespace stillwatch
