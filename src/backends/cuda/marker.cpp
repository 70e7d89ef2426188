#include "backends/cuda/marker.hpp"

#include <cmath>

#include "support/clock.hpp"
#include "support/host_cpu.hpp"
#include "support/reserve.hpp"

namespace clutch::cuda {
namespace {

// In nanoseconds. Sleeping and waking costs some tens of microseconds, so a wait polls until that is a small share.
constexpr uint64_t polling_time = 500'000;
constexpr uint64_t patience_for_an_epoch = 1'000'000;

// The core frees a command's memory when it hears of a failure, so by then nothing may still be running.
Error after_settling(CUresult result, const char* call) {
  driver().cuCtxSynchronize();
  return driver_error(result, call);
}

}  // namespace

Marker::~Marker() {
  const UsesReserve reserve;
  const std::scoped_lock lock(pool_.idle_mutex_);
  pool_.idle_[timed_].push_back(event_);
}

Result<bool> Marker::reached() { return poll_for(0); }

Result<bool> Marker::poll_for(uint64_t nanoseconds) {
  if (reached_) return true;
  TRY(const Current current, pool_.context_.enter_to_clean_up());
  for (const uint64_t deadline = host_nanoseconds() + nanoseconds;; spin_pause()) {
    const CUresult result = driver().cuEventQuery(event_);
    if (result == CUDA_SUCCESS) return reached_ = true;
    if (result != CUDA_ERROR_NOT_READY) return after_settling(result, "cuEventQuery");
    if (host_nanoseconds() >= deadline) return false;
  }
}

Result<void> Marker::wait() {
  TRY(const bool soon, poll_for(polling_time));
  if (soon) return {};
  TRY(const Current current, pool_.context_.enter_to_clean_up());
  const CUresult result = driver().cuEventSynchronize(event_);
  if (result != CUDA_SUCCESS) return after_settling(result, "cuEventSynchronize");
  reached_ = true;
  return {};
}

Result<uint64_t> Marker::time() {
  TRY(const Current current, pool_.context_.enter());
  float milliseconds = 0;
  ENSURE(CUDA_CALL(cuEventElapsedTime, &milliseconds, epoch_->marker->event_, event_));
  return epoch_->host_time + std::llround(double{milliseconds} * 1e6);
}

Result<std::shared_ptr<Marker>> EventPool::record(CUstream stream, bool timed) {
  CUevent event = nullptr;
  if (const std::scoped_lock lock(idle_mutex_); !idle_[timed].empty()) {
    event = idle_[timed].back();
    idle_[timed].pop_back();
  }
  // A blocking event sleeps whatever the context's flags say.
  if (event == nullptr)
    ENSURE(CUDA_CALL(cuEventCreate, &event, CU_EVENT_BLOCKING_SYNC | (timed ? 0U : CU_EVENT_DISABLE_TIMING)));
  auto marker = std::make_shared<Marker>(*this, event, timed);
  ENSURE(CUDA_CALL(cuEventRecord, event, stream));
  return marker;
}

Result<std::shared_ptr<const Epoch>> EventPool::epoch(uint64_t greatest_age) {
  const std::scoped_lock lock(epoch_mutex_);
  if (epoch_ && host_nanoseconds() - last_renewal_ < greatest_age / (epoch_->is_exact ? 1 : 100)) return epoch_;
  if (epoch_stream_ == nullptr) ENSURE(CUDA_CALL(cuStreamCreate, &epoch_stream_, CU_STREAM_NON_BLOCKING));
  const uint64_t asked = host_nanoseconds();
  TRY(const std::shared_ptr<Marker> marker, record(epoch_stream_, true));
  TRY(const bool reached, marker->poll_for(patience_for_an_epoch));
  if (!reached && !epoch_) ENSURE(marker->wait());
  last_renewal_ = host_nanoseconds();
  // Even an idle stream can be held up, since streams share hardware queues, and so can this thread. An old epoch then
  // serves for longer, and a first one is soon replaced.
  const bool is_exact = reached && last_renewal_ - asked < patience_for_an_epoch;
  if (is_exact || !epoch_) epoch_ = std::make_shared<Epoch>(marker, last_renewal_, is_exact);
  return epoch_;
}

}  // namespace clutch::cuda
