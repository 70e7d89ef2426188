// The allocation functions of libclutch.so alone, which does not export them.
#include "support/reserve.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <new>

#include "support/align.hpp"

namespace {

// Hands out bytes in order, and starts over when all have come back.
class Reserve {
 public:
  void* take(size_t size) {
    const std::scoped_lock lock(mutex_);
    if (size > largest_block || size > bytes_.size() - used_) return nullptr;
    void* block = &bytes_[used_];
    used_ += clutch::align_up(size, alignof(std::max_align_t));
    ++blocks_out_;
    return block;
  }

  bool take_back(const void* block) {
    if (reinterpret_cast<uintptr_t>(block) - reinterpret_cast<uintptr_t>(bytes_.data()) >= bytes_.size()) return false;
    const std::scoped_lock lock(mutex_);
    if (--blocks_out_ == 0) used_ = 0;
    return true;
  }

 private:
  static constexpr size_t largest_block = 64 << 10;

  alignas(std::max_align_t) std::array<std::byte, 1 << 20> bytes_{};
  std::mutex mutex_;
  size_t used_ = 0;
  size_t blocks_out_ = 0;
};

constinit Reserve reserve;

}  // namespace

void* operator new(size_t size) {
  size += size == 0 ? 1 : 0;
  void* block = std::malloc(size);
  if (block == nullptr && clutch::UsesReserve::on_this_thread()) block = reserve.take(size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void operator delete(void* block) noexcept {
  if (!reserve.take_back(block)) std::free(block);
}

void operator delete(void* block, size_t /*size*/) noexcept { operator delete(block); }
