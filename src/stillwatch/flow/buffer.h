#pragma once

#include <cstddef>
#include <memory>
#include <new>

#include "stillwatch/flow/kernels/kernels.h"

namespace stillwatch::flow {

/// Memory that suits the kernels: aligned, readable a little past its end, and never shrunk, so that it is recycled.
template <class T>
class Buffer {
 public:
  /// Makes room for `size` values. What the buffer held is lost if it grows.
  T* reserve(std::size_t size) {
    if (size + kOverread > capacity_) {
      capacity_ = 0;
      values_.reset();
      values_.reset(new (kAlignment) T[size + kOverread]());
      capacity_ = size + kOverread;
    }
    return data();
  }

  T* data() const { return values_.get(); }

 private:
  static constexpr std::align_val_t kAlignment{64};
  struct Free {
    void operator()(T* values) const { ::operator delete[](values, kAlignment); }
  };

  std::unique_ptr<T, Free> values_;
  std::size_t capacity_ = 0;
};

}  // namespace stillwatch::flow
