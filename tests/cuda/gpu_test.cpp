// The paths that only a GPU has. These need no simulator, and run on hardware too.
#include <algorithm>
#include <array>
#include <numeric>

#include "tests/support/device_test.hpp"

namespace clutch::test {
namespace {

using Gpu = DeviceTest;
INSTANTIATE_TEST_SUITE_P(Each, Gpu, ::testing::Values<cl_device_type>(CL_DEVICE_TYPE_GPU), device_label);

using Box = std::array<size_t, 3>;

std::vector<cl_uchar> noise(size_t count) {
  std::vector<cl_uchar> values(count);
  for (uint32_t state = 1; cl_uchar& value : values) value = (state = state * 1664525 + 1013904223) >> 24;
  return values;
}

TEST_P(Gpu, AQueueWaitsForAnEventOfAnother) {
  const Program program = build(R"(
    kernel void slow(global uint* data, uint turns) {
      uint x = data[0];
      for (uint i = 0; i < turns; ++i) x = x * x + 1;
      data[1] = x;
    }
    kernel void quick(global uint* data) { data[2] = data[1]; })");
  const auto slow = create<Kernel>(clCreateKernel, program, "slow");
  const auto quick = create<Kernel>(clCreateKernel, program, "quick");
  const Queue other = make_queue();
  const Buffer data = zeros<cl_uint>(3);
  run(quick, 1, data);
  for (cl_uint round = 1; round <= 5; ++round) {
    ASSERT_CL(clEnqueueWriteBuffer(queue, data, CL_TRUE, 0, sizeof round, &round, 0, nullptr, nullptr));
    const cl_uint turns = 300'000 + round;
    cl_uint expected = round;
    for (cl_uint i = 0; i < turns; ++i) expected = expected * expected + 1;
    Event computed;
    set_arguments(slow, data, turns);
    ASSERT_CL(enqueue(queue, slow, 1, {}, computed.out()));
    ASSERT_CL(enqueue(other, quick, 1, {computed}));
    ASSERT_CL(clFinish(other));
    EXPECT_EQ(read<cl_uint>(data)[2], expected);
  }
}

TEST_P(Gpu, RangesMayExceedOneGrid) {
  const Kernel place = kernel(R"(kernel void k(global uint* out, uint axis) {
    out[get_global_id(axis) - get_global_offset(axis)] = get_group_id(axis) + get_num_groups(axis); })");
  constexpr cl_uint groups = 70'000;
  std::vector<cl_uint> expected(groups);
  std::iota(expected.begin(), expected.end(), groups);
  for (const cl_uint axis : {1U, 2U}) {
    Range range({1, 1, 1}, {1, 1, 1}, {0, 0, axis == 2 ? 5U : 0U});
    range.global[axis] = groups;
    const Buffer out = zeros<cl_uint>(groups);
    run(place, range, out, axis);
    EXPECT_TRUE(read<cl_uint>(out) == expected);
  }
}

TEST_P(Gpu, AllLocalMemoryIsUsable) {
  const auto words = static_cast<cl_uint>(info<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE) / 4);
  // A variable and an argument share it, with either as the large one.
  for (const cl_uint own : {1U, words - 1}) {
    const Kernel sum = kernel(R"(kernel void k(global uint* out, local uint* given, uint count) {
      local uint own[OWN];
      for (uint i = get_local_id(0); i < count; i += 64) *(i < OWN ? own + i : given + i - OWN) = i;
      barrier(CLK_LOCAL_MEM_FENCE);
      uint total = 0;
      for (uint i = 63 - get_local_id(0); i < count; i += 64) total += i < OWN ? own[i] : given[i - OWN];
      atomic_add(out, total); })",
                              "-DOWN=" + std::to_string(own));
    const Buffer out = zeros<cl_uint>(1);
    run(sum, {{64}, {64}}, out, Local{4 * size_t{words - own}}, words);
    EXPECT_EQ(read<cl_uint>(out)[0], words / 2 * (words - 1));
  }
}

TEST_P(Gpu, AKernelMayHaveANameThatPtxForbids) {
  for (const std::string name : {"function_name", "A7", "größe"}) {
    const Buffer data = zeros<cl_uint>(1);
    run(kernel("constant uint WARP_SZ[] = {5, 6}; kernel void " + name + "(global uint* p) { *p = WARP_SZ[*p]; }"), 1,
        data);
    EXPECT_EQ(read<cl_uint>(data)[0], 5U);
  }
}

TEST_P(Gpu, AWriteFromSharedMemoryWaitsForTheKernelBeforeIt) {
  auto* shared = static_cast<cl_uint*>(clSVMAlloc(context, CL_MEM_READ_WRITE, sizeof(cl_uint), 0));
  const Kernel slow = kernel("kernel void k(volatile global uint* p) { for (uint i = 0; i <= 50000; ++i) *p = i; }");
  const Buffer data = zeros<cl_uint>(1);
  ASSERT_CL(clSetKernelArgSVMPointer(slow, 0, shared));
  ASSERT_CL(enqueue(queue, slow, 1));
  ASSERT_CL(clEnqueueWriteBuffer(queue, data, CL_FALSE, 0, sizeof(cl_uint), shared, 0, nullptr, nullptr));
  EXPECT_EQ(read<cl_uint>(data)[0], 50000U);
  clSVMFree(context, shared);
}

TEST_P(Gpu, ChosenGroupsAreWholeWarps) {
  const Kernel size = kernel("kernel void k(global uint* out) { *out = get_local_size(0) * get_local_size(1); }");
  const Buffer out = zeros<cl_uint>(1);
  for (const Range& range : {Range(96 * 125), Range({8, 4096}, {})}) {
    run(size, range, out);
    EXPECT_EQ(read<cl_uint>(out)[0] % 32, 0U);
  }
}

TEST_P(Gpu, ChosenGroupsOfAPlaneAreTiles) {
  const Kernel size =
      kernel("kernel void k(global uint* out) { out[0] = get_local_size(0); out[1] = get_local_size(1); }");
  const Buffer out = zeros<cl_uint>(2);
  run(size, Range({256, 256}, {}), out);
  EXPECT_EQ(read<cl_uint>(out)[0], 32U);
  EXPECT_GT(read<cl_uint>(out)[1], 1U);
}

TEST_P(Gpu, StagedBoxesKeepTheirBytesAndTheirGaps) {
  // Pieces of several slices, of several rows, and of part of a row; and one small upload.
  for (const Box& size : {Box{112, 100, 250}, Box{3001, 800, 2}, Box{1'300'004, 2, 1}, Box{7, 5, 3}}) {
    SCOPED_TRACE(size[0]);
    const size_t row = size[0] + 16;
    const size_t slice = row * (size[1] + 1);
    const std::vector<cl_uchar> source = noise(slice * size[2]);
    std::vector<cl_uchar> expected(source.size());
    for (size_t y = 0; y < size[1] * size[2]; ++y) {
      const size_t first = y / size[1] * slice + y % size[1] * row;
      std::copy_n(&source[first], size[0], &expected[first]);
    }
    const Box origin{};
    const Buffer data = zeros<cl_uchar>(source.size());
    ASSERT_CL(clEnqueueWriteBufferRect(queue, data, CL_FALSE, origin.data(), origin.data(), size.data(), row, slice,
                                       row, slice, source.data(), 0, nullptr, nullptr));
    EXPECT_TRUE(read<cl_uchar>(data) == expected);
    std::vector<cl_uchar> returned(source.size());
    ASSERT_CL(clEnqueueReadBufferRect(queue, buffer(source), CL_TRUE, origin.data(), origin.data(), size.data(), row,
                                      slice, row, slice, returned.data(), 0, nullptr, nullptr));
    EXPECT_TRUE(returned == expected);
  }
}

TEST_P(Gpu, ManySmallWritesAllArrive) {
  constexpr size_t piece = 5000;
  const std::vector<cl_uchar> source = noise(200 * piece);
  const Buffer data = bytes(source.size());
  for (size_t at = 0; at < source.size(); at += piece) {
    ASSERT_CL(clEnqueueWriteBuffer(queue, data, CL_FALSE, at, piece, &source[at], 0, nullptr, nullptr));
  }
  EXPECT_TRUE(read<cl_uchar>(data) == source);
}

TEST_P(Gpu, PackedArithmeticKeepsItsHalvesApart) {
  const Buffer shorts = buffer<cl_short>({-1, 2, 3, -4, 0, 0});
  const Buffer floats = buffer<cl_float>({1, 2, 3, 5, 0, 0});
  run(kernel("kernel void k(global short2* s, global float2* f) { s[2] = max(s[0], s[1]) + s[0]; f[2] = f[0] * f[1] - "
             "f[1]; }"),
      1, shorts, floats);
  EXPECT_EQ(read<cl_short>(shorts), (std::vector<cl_short>{-1, 2, 3, -4, 2, 4}));
  EXPECT_EQ(read<cl_float>(floats), (std::vector<cl_float>{1, 2, 3, 5, 0, 5}));
}

TEST_P(Gpu, TheSignBitOfANanChangesLikeAnyOther) {
  const Buffer data = buffer<cl_ulong>({0xFFF8'0000'0000'0123, 0xFFC0'0123, 0, 0, 0, 0, 0});
  run(kernel(R"cl(kernel void k(global ulong* data) {
    const double x = *(volatile global double*)data;
    const float y = *(volatile global float*)(data + 1);
    data[2] = as_ulong(x) & LONG_MAX;
    data[3] = as_ulong(x) ^ LONG_MIN;
    data[4] = as_uint(y) & INT_MAX;
    data[5] = as_ulong(as_uint2(*(volatile global float2*)data) ^ 0x80000000);
    data[6] = copysign(2, fabs(x));
  })cl"),
      1, data);
  EXPECT_EQ(read<cl_ulong>(data),
            (std::vector<cl_ulong>{0xFFF8'0000'0000'0123, 0xFFC0'0123, 0x7FF8'0000'0000'0123, 0x7FF8'0000'0000'0123,
                                   0x7FC0'0123, 0x7FF8'0000'8000'0123, 2}));
}

TEST_P(Gpu, AHalfNanTakesTheSignThatItIsGiven) {
  const Buffer data = buffer<cl_ushort>({0x7E01, 0xFE02, 0xBC00, 0x3C00});
  run(kernel("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
             "kernel void k(global half2* data) { data[0] = copysign(data[0], data[1]); }"),
      1, data);
  EXPECT_EQ(read<cl_ushort>(data), (std::vector<cl_ushort>{0xFE01, 0x7E02, 0xBC00, 0x3C00}));
}

TEST_P(Gpu, AtomicSumsKeepDenormals) {
  constexpr float least = 0x1p-149F;
  const Buffer sums = buffer<cl_float>({0, least, -0x1p-126F, 1, least, 0});
  const Buffer addends = buffer<cl_float>({least, 0, 0x1p-132F, least, 2, 0});
  run(kernel(R"cl(kernel void k(global atomic_float* sums, global float* addends) {
    for (int i = 0; i < 5; ++i) atomic_fetch_add_explicit(&sums[i], addends[i], memory_order_relaxed);
    if (atomic_fetch_add(&sums[5], addends[0]) == 63 * addends[0]) addends[5] = 1;
  })cl",
             "-cl-std=CL3.0"),
      64, sums, addends);
  EXPECT_EQ(read<cl_float>(sums), (std::vector<cl_float>{64 * least, least, 0, 1, 128, 64 * least}));
  EXPECT_EQ(read<cl_float>(addends)[5], 1);
}

TEST_P(Gpu, NullStaysNullInEveryAddressSpace) {
  const std::string source = R"cl(
    __attribute__((noinline)) int generic_is_null(int* p) { return p == NULL; }
    __attribute__((noinline)) int widened_is_null(local int* p) { return generic_is_null(p); }
    __attribute__((noinline)) int narrowed_is_null(int* p) { return widened_is_null((local int*)p); }
    kernel void k(global int* out, int none, int index) {
      local int shared[COUNT];
      int own[2] = {1, 2};
      local int* named = none ? NULL : shared + index;
      int* to_shared = none ? NULL : (int*)shared + index;
      int* to_own = none ? NULL : own + index;
      if (out[0] == 7) *to_shared = ++*to_own;
      out[0] = generic_is_null(named) + widened_is_null(named) + narrowed_is_null(to_shared) +
               generic_is_null(to_shared) + generic_is_null(to_own) + (to_own == NULL) + (to_local(to_shared) == NULL);
    })cl";
  // The larger array is all that CUDA allows in variables, with no room for a gap at address 0.
  for (const std::string count : {"2", "12288"}) {
    const Kernel nulls = kernel(source, "-cl-std=CL3.0 -DCOUNT=" + count);
    for (const cl_int none : {0, 1}) {
      const Buffer out = zeros<cl_int>(1);
      run(nulls, 1, out, none, 0);
      EXPECT_EQ(read<cl_int>(out)[0], 7 * none);
    }
  }
}

TEST_P(Gpu, FillsOfEveryWidthStayInTheirRange) {
  const std::vector<cl_uchar> pattern = noise(128);
  for (size_t width = 1; width <= 128; width *= 2) {
    std::vector<cl_uchar> expected(1003 * width);
    for (size_t i = width; i < 1002 * width; ++i) expected[i] = pattern[i % width];
    const Buffer data = zeros<cl_uchar>(expected.size());
    ASSERT_CL(clEnqueueFillBuffer(queue, data, pattern.data(), width, width, 1001 * width, 0, nullptr, nullptr));
    EXPECT_TRUE(read<cl_uchar>(data) == expected) << width;
  }
}

}  // namespace
}  // namespace clutch::test
