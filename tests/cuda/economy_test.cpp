// What the back end asks of the driver, and of the host's processors.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>
#include <thread>

#include "tests/cuda/simulation.hpp"

namespace {

// Where this thread's latest calls of malloc came from. Each library has its own operator new, so that tells whose.
thread_local std::array<void*, 4096> allocators;
thread_local size_t allocation_count = 0;

}  // namespace

#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
extern "C" void* __libc_malloc(size_t size);  // NOLINT(bugprone-reserved-identifier)

extern "C" [[gnu::visibility("default")]] void* malloc(size_t size) noexcept {
  allocators[allocation_count++ % allocators.size()] = __builtin_return_address(0);
  return __libc_malloc(size);
}
#endif

namespace clutch::test {
namespace {

using Economy = SimulatedTest;

// Streams stand still while it lives.
struct Pause {
  Pause() { SIMULATOR(cuda_sim_pause)(true); }
  Pause(const Pause&) = delete;
  ~Pause() { SIMULATOR(cuda_sim_pause)(false); }
};

uint64_t calls_besides_contexts() {
  return statistics().calls - calls_of("cuCtxPushCurrent_v2") - calls_of("cuCtxPopCurrent_v2");
}

TEST_F(Economy, ARepeatedLaunchIsOneCall) {
  open_gpu();
  const Kernel add = kernel(add_source);
  const Buffer data = buffer(counting(64));
  run(add, 64, data, 1U);
  // The core marks a busy stream now and then, to let go of finished commands, so most launches have to be clean.
  int clean = 0;
  for (int i = 0; i < 200; ++i) {
    const uint64_t before = calls_besides_contexts();
    ASSERT_CL(enqueue(queue, add, 64));
    clean += calls_besides_contexts() - before == 1;
  }
  EXPECT_GE(clean, 180);
  EXPECT_EQ(read<cl_uint>(data), counting(64, 201));
}

TEST_F(Economy, ARepeatedLaunchAllocatesNothing) {
  if (is_sanitized) GTEST_SKIP() << "malloc is the sanitizer's";
  open_gpu();
  const Kernel add = kernel(add_source);
  const Buffer data = buffer(counting(64));
  set_arguments(add, data, 1U);
  const auto allocations_of_a_launch = [&] {
    allocation_count = 0;
    EXPECT_CL(enqueue(queue, add, 64));
    const auto by_clutch = std::count_if(
        allocators.begin(), allocators.begin() + std::min(allocation_count, allocators.size()), [](void* caller) {
          Dl_info place{};
          return dladdr(caller, &place) != 0 && std::string_view(place.dli_fname).contains("libclutch");
        });
    EXPECT_CL(clFinish(queue));
    return by_clutch;
  };
  EXPECT_GT(allocations_of_a_launch(), 0);
  for (int warming = 0; warming < 3; ++warming) allocations_of_a_launch();
  EXPECT_EQ(allocations_of_a_launch(), 0);
}

TEST_F(Economy, SeparateQueuesOverlap) {
  open_gpu();
  const Program program = build(R"(
    kernel void await(global uint* flag) { for (uint i = 0; i < 1U << 27 && atomic_or(flag, 0) == 0; ++i) {} flag[1] = atomic_or(flag, 0); }
    kernel void signal(global uint* flag) { atomic_xchg(flag, 1); })");
  const auto await = create<Kernel>(clCreateKernel, program, "await");
  const auto signal = create<Kernel>(clCreateKernel, program, "signal");
  const Queue other = make_queue();
  const Buffer flag = zeros<cl_uint>(2);
  run(kernel(add_source), 2, flag, 0U);
  set_arguments(await, flag);
  set_arguments(signal, flag);
  ASSERT_CL(enqueue(queue, await, 1));
  ASSERT_CL(enqueue(other, signal, 1));
  ASSERT_CL(clFinish(other));
  EXPECT_EQ(read<cl_uint>(flag)[1], 1U);
}

TEST_F(Economy, BuffersAndEventsAreReused) {
  open_gpu();
  const Kernel add = kernel(add_source);
  const auto use_buffers = [&] {
    for (cl_uint i = 0; i < 20; ++i) {
      const Buffer data = buffer(counting(10000 + i));
      run(add, 10000 + i, data, i);
      EXPECT_EQ(read<cl_uint>(data), counting(10000 + i, i));
    }
    return calls_of("cuMemAlloc_v2") + calls_of("cuMemHostAlloc") + calls_of("cuEventCreate");
  };
  const uint64_t warm = use_buffers();
  EXPECT_LE(use_buffers(), warm + 2);
}

TEST_F(Economy, ThePoolGivesWayToOneBufferOfAllFreeMemory) {
  if (!in_own_process("CUDA_SIM_MEMORY_MIB=80")) return;
  constexpr size_t free_memory = 64 << 20;
  open_gpu();
  const auto fill = [&](size_t size) {
    const Buffer buffer = bytes(size);
    const cl_uint pattern = 7;
    const cl_int status = clEnqueueFillBuffer(queue, buffer, &pattern, sizeof pattern, 0, size, 0, nullptr, nullptr);
    EXPECT_CL(clFinish(queue));
    return status;
  };
  EXPECT_CL(fill(9 << 20));
  EXPECT_GE(statistics().device_bytes, 9U << 20);
  EXPECT_CL(fill(free_memory));
  EXPECT_EQ(fill(free_memory + 4), CL_MEM_OBJECT_ALLOCATION_FAILURE);
  expect_working(device);
}

TEST_F(Economy, TransfersThatShouldNotBlockDoNot) {
  open_gpu();
  const std::vector<cl_uint> values = counting(2 << 20);
  std::vector<cl_uint> returned(values.size());
  const Buffer data = bytes(values.size() * sizeof(cl_uint));
  {
    const Pause pause;
    for (const size_t size : {size_t{64}, size_t{64}, values.size() * sizeof(cl_uint)}) {
      ASSERT_CL(clEnqueueWriteBuffer(queue, data, CL_FALSE, 0, size, values.data(), 0, nullptr, nullptr));
    }
    ASSERT_CL(clEnqueueReadBuffer(queue, data, CL_FALSE, 0, values.size() * sizeof(cl_uint), returned.data(), 0,
                                  nullptr, nullptr));
    ASSERT_CL(clFlush(queue));
  }
  ASSERT_CL(clFinish(queue));
  EXPECT_TRUE(returned == values);
}

TEST_F(Economy, AllocatedHostMemoryIsPinnedAndNeedsNoStaging) {
  open_gpu();
  constexpr size_t size = 8 << 20;
  const Buffer host = bytes(size, CL_MEM_ALLOC_HOST_PTR);
  const Buffer data = bytes(size);
  void* mapped =
      clEnqueueMapBuffer(queue, host, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, size, 0, nullptr, nullptr, nullptr);
  const uint64_t before = calls_of("cuMemcpyAsync");
  ASSERT_CL(clEnqueueWriteBuffer(queue, data, CL_TRUE, 0, size, mapped, 0, nullptr, nullptr));
  EXPECT_EQ(calls_of("cuMemcpyAsync") - before, 1U);
  ASSERT_CL(clEnqueueUnmapMemObject(queue, host, mapped, 0, nullptr, nullptr));
}

TEST_F(Economy, ALongWaitSleeps) {
  open_gpu();
  const Kernel add = kernel(add_source);
  const Buffer data = buffer(counting(64));
  run(add, 64, data, 1U);
  const std::jthread busy_for_a_second(
      [pause = std::make_unique<Pause>()] { std::this_thread::sleep_for(std::chrono::seconds(1)); });
  const std::clock_t start = std::clock();
  run(add, 64, data, 1U);
  EXPECT_LT(std::clock() - start, CLOCKS_PER_SEC / 20);
}

TEST_F(Economy, TheProfilingEpochIsRenewed) {
  open_gpu();
  const Queue timed = make_queue(CL_QUEUE_PROFILING_ENABLE);
  const Kernel add = kernel(add_source);
  const Buffer data = buffer(counting(4096));
  run(add, 4096, data, 1U);
  cl_ulong last_end = 0;
  const auto records_of_a_launch = [&] {
    const uint64_t before = calls_of("cuEventRecord");
    Event event;
    EXPECT_CL(enqueue(timed, add, 4096, {}, event.out()));
    EXPECT_CL(clWaitForEvents(1, event.address()));
    const auto start = info<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START);
    last_end = info<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END);
    EXPECT_GT(last_end, start);
    return calls_of("cuEventRecord") - before;
  };
  records_of_a_launch();
  const cl_ulong first_end = last_end;
  std::this_thread::sleep_for(std::chrono::milliseconds(1100));
  EXPECT_EQ(records_of_a_launch(), 3U);
  EXPECT_GT(last_end - first_end, 1'000'000'000U);
  EXPECT_EQ(records_of_a_launch(), 2U);
}

}  // namespace
}  // namespace clutch::test
