// Sixteen threads share contexts, queues, programs and events, and check every result.
#include <fmt/format.h>

#include <atomic>
#include <deque>
#include <mutex>
#include <random>

#include "tests/api/common.hpp"
#include "tests/load/size.hpp"

namespace clutch::test {
namespace {

constexpr size_t thread_count = 16;
constexpr const char* step_source =
    "kernel void advance(global uint* a, uint k) { size_t i = get_global_id(0); a[i] = a[i] * 3 + k + VARIANT; }";

// A context on some devices, with what its threads have in common.
class Shared : public Session {
 public:
  explicit Shared(const std::vector<cl_device_id>& devices) {
    device = devices.front();
    context = create<Context>(clCreateContext, nullptr, devices.size(), devices.data(), nullptr, nullptr);
    queue = make_queue();
    for (cl_device_id member : devices) {
      for (const int flags : {0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE}) {
        queues.push_back(create<Queue>(clCreateCommandQueue, context, member, flags));
      }
    }
    program = build(step_source, "-DVARIANT=0");
  }

  // Leaves an event for the next thread, and takes the one that the last has left.
  Event exchange(cl_event event) {
    check(clRetainEvent(event));
    const std::scoped_lock lock(mutex_);
    return std::exchange(left_, Event(event));
  }

  std::vector<Queue> queues;
  Program program;

 private:
  std::mutex mutex_;
  Event left_;
};

// A chain of commands on one buffer, each on any queue, and the same arithmetic on the host.
class Round {
 public:
  Round(Shared& shared, std::mt19937& random, std::atomic<int64_t>& callbacks_owed)
      : shared_(shared),
        random_(random),
        callbacks_owed_(callbacks_owed),
        expected_(counting<cl_uint>(random() % 16 == 0 ? 1 << 16 : 256, random())),
        values_(shared.buffer(expected_)),
        gate_(create<Event>(clCreateUserEvent, shared.context)) {}

  void run() {
    const cl_uint variant = random_() % 64 == 0 ? 1 + random_() % 8 : 0;
    const Kernel kernel = variant != 0 ? shared_.kernel(step_source, fmt::format("-DVARIANT={}", variant))
                                       : create<Kernel>(clCreateKernel, shared_.program, "advance");
    check(clEnqueueMarkerWithWaitList(any_queue(), 1, gate_.address(), last_.out()));
    for (int step = 0; step < 6; ++step) {
      const size_t choice = random_() % 8;
      Event next = choice == 0 ? move_to_new_buffer() : choice == 1 ? follow_another_thread() : launch(kernel, variant);
      last_ = std::move(next);
    }
    ++callbacks_owed_;
    const auto pay = [](cl_event, cl_int status, void* owed) {
      if (status == CL_COMPLETE) --*static_cast<std::atomic<int64_t>*>(owed);
    };
    check(clSetEventCallback(last_, CL_COMPLETE, pay, &callbacks_owed_));
    check(clSetUserEventStatus(gate_, CL_COMPLETE));
    verify();
  }

 private:
  cl_command_queue any_queue() { return shared_.queues[random_() % shared_.queues.size()]; }
  size_t size() const { return expected_.size() * sizeof(cl_uint); }

  Event launch(cl_kernel kernel, cl_uint variant) {
    const cl_uint constant = random_();
    for (cl_uint& value : expected_) value = value * 3 + constant + variant;
    set_arguments(kernel, values_, constant);
    Event done;
    check(enqueue(any_queue(), kernel, expected_.size(), {last_}, done.out()));
    return done;
  }

  Event move_to_new_buffer() {
    Buffer copy = shared_.bytes(size());
    Event done;
    check(clEnqueueCopyBuffer(any_queue(), values_, copy, 0, 0, size(), 1, last_.address(), done.out()));
    values_ = std::move(copy);
    return done;
  }

  Event follow_another_thread() {
    const Event theirs = shared_.exchange(last_);
    const std::array<cl_event, 2> both{last_, theirs};
    Event done;
    check(clEnqueueBarrierWithWaitList(any_queue(), theirs != nullptr ? 2 : 1, both.data(), done.out()));
    return done;
  }

  void verify() {
    cl_command_queue queue = any_queue();
    if (random_() % 2 == 0) {
      std::vector<cl_uint> found(expected_.size());
      check(clEnqueueReadBuffer(queue, values_, CL_TRUE, 0, size(), found.data(), 1, last_.address(), nullptr));
      EXPECT_TRUE(found == expected_);
      return;
    }
    check(clWaitForEvents(1, last_.address()));
    auto* found = map<cl_uint>(queue, values_, CL_MAP_READ, 0, size());
    EXPECT_TRUE(std::equal(expected_.begin(), expected_.end(), found));
    check(unmap(queue, values_, found));
    if (random_() % 8 == 0) check(clFinish(queue));
  }

  Shared& shared_;
  std::mt19937& random_;
  std::atomic<int64_t>& callbacks_owed_;
  std::vector<cl_uint> expected_;
  Buffer values_;
  Event gate_;
  Event last_;
};

TEST(Threads, ShareEverything) {
  std::deque<Shared> contexts;
  contexts.emplace_back(std::vector{find_device(CL_DEVICE_TYPE_CPU)});
  if (cl_device_id gpu = find_device(CL_DEVICE_TYPE_GPU)) {
    contexts.emplace_back(std::vector{gpu});
    contexts.emplace_back(std::vector{gpu, find_device(CL_DEVICE_TYPE_CPU)});
  }

  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(full_or_short(600, 3));
  std::atomic<int64_t> callbacks_owed = 0;
  std::atomic<size_t> rounds = 0;
  std::vector<std::jthread> threads;
  while (threads.size() < thread_count) {
    threads.emplace_back([&, random = std::mt19937(threads.size())]() mutable {
      do {
        Round(contexts[random() % contexts.size()], random, callbacks_owed).run();
        ++rounds;
      } while (std::chrono::steady_clock::now() < end && !HasFailure());
    });
  }
  threads.clear();
  EXPECT_TRUE(eventually([&] { return callbacks_owed == 0; }));
  fmt::print("{} chains of commands were checked\n", rounds.load());
}

}  // namespace
}  // namespace clutch::test
