// Some work cannot be undone halfway and has nobody to report to: a queue's bookkeeping, a destructor, a thread's loop.
// When the heap fails there, the driver's operator new draws on a reserve. Everywhere else it throws.
#pragma once

namespace clutch {

// Lets this thread use the reserve while it lives.
class UsesReserve {
 public:
  UsesReserve() { ++depth_; }
  UsesReserve(const UsesReserve&) = delete;
  UsesReserve& operator=(const UsesReserve&) = delete;
  ~UsesReserve() { --depth_; }

  static bool on_this_thread() { return depth_ != 0; }

 private:
  static inline thread_local unsigned depth_ = 0;
};

}  // namespace clutch
