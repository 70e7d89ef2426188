// Points in streams, as pooled CUDA events, and their times on the host's clock.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "backends/cuda/context.hpp"
#include "core/backend.hpp"

namespace clutch::cuda {

class EventPool;
struct Epoch;

class Marker final : public backend::Marker {
 public:
  Marker(EventPool& pool, CUevent event, bool timed) : pool_(pool), event_(event), timed_(timed) {}
  ~Marker() override;

  Result<bool> reached() override;
  Result<void> wait() override;
  Result<uint64_t> time() override;

  Result<bool> poll_for(uint64_t nanoseconds);
  CUevent event() const { return event_; }
  void count_from(std::shared_ptr<const Epoch> epoch) { epoch_ = std::move(epoch); }

 private:
  EventPool& pool_;
  CUevent event_;
  bool timed_;
  std::atomic<bool> reached_ = false;
  std::shared_ptr<const Epoch> epoch_;
};

// A marker whose time is known on both clocks.
struct Epoch {
  std::shared_ptr<Marker> marker;
  uint64_t host_time;  // never early
  bool is_exact;
};

// The context must be current in each call.
class EventPool {
 public:
  explicit EventPool(Context& context) : context_(context) {}

  Result<std::shared_ptr<Marker>> record(CUstream stream, bool timed);

  // CUDA gives spans as a float of milliseconds, which is coarse after some seconds, and the two clocks drift apart.
  // So times count from an epoch that is renewed.
  Result<std::shared_ptr<const Epoch>> epoch(uint64_t greatest_age);

 private:
  friend class Marker;

  Context& context_;
  std::mutex idle_mutex_;
  std::array<std::vector<CUevent>, 2> idle_;  // untimed and timed

  std::mutex epoch_mutex_;
  CUstream epoch_stream_ = nullptr;
  std::shared_ptr<const Epoch> epoch_;
  uint64_t last_renewal_ = 0;
};

}  // namespace clutch::cuda
