// PTX, cubins and fatbins as program binaries. The files that nvcc made lie beside this program.
#include <algorithm>
#include <filesystem>

#include "support/file.hpp"
#include "tests/support/device_test.hpp"

namespace clutch::test {
namespace {

constexpr std::string_view handwritten_ptx = R"(// .entry decoy(
.version 7.0
.target sm_70
.address_size 64
/* .entry other_decoy( */
.visible .entry store(.param .u64 .ptr .global .align 8 to, .param .align 4 .b8 pair[8], .param .u16 step)
{
  .reg .b64 %to, %value, %step;
  ld.param.u64 %to, [to];
  ld.param.u32 %value, [pair+4];
  ld.param.u16 %step, [step];
  add.u64 %value, %value, %step;
  st.global.u64 [%to], %value;
  ret;
}
)";

struct Triple {
  cl_double real;
  cl_int whole;
  cl_char letter;
};

std::string from_nvcc(const std::string& ending) {
  return read_file(std::filesystem::read_symlink("/proc/self/exe").replace_filename("precompiled" + ending))
      .value_or("");
}

class Precompiled : public DeviceTest {
 protected:
  cl_int status_of(std::string_view binary, Program& program) const {
    const size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    cl_int status = CL_SUCCESS;
    program = Program(clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, &status));
    return status;
  }

  cl_int status_of(std::string_view binary) const {
    Program program;
    return status_of(binary, program);
  }

  Program load(std::string_view binary) const {
    Program program;
    check(status_of(binary, program), "clCreateProgramWithBinary");
    check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), "clBuildProgram");
    return program;
  }

  Kernel store() const { return create<Kernel>(clCreateKernel, load(handwritten_ptx), "store"); }
};
INSTANTIATE_TEST_SUITE_P(Each, Precompiled, ::testing::Values<cl_device_type>(CL_DEVICE_TYPE_GPU), device_label);

TEST_P(Precompiled, PtxRunsHoweverItWasSaved) {
  const std::string clean(handwritten_ptx);
  std::string from_windows = "\xEF\xBB\xBF";
  for (const char letter : clean) from_windows += letter == '\n' ? "\r\n" : std::string(1, letter);
  for (const std::string& file : {clean, clean + '\0', from_windows}) {
    const Program program = load(file);
    EXPECT_EQ(info_text(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "store");
    EXPECT_EQ(info<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), file.size());
    const Buffer out = zeros<cl_ulong>(1);
    run(create<Kernel>(clCreateKernel, program, "store"), 1, out, cl_uint2{{1, 40}}, cl_ushort{2});
    EXPECT_EQ(read<cl_ulong>(out)[0], 42U);
  }
}

TEST_P(Precompiled, APointerMayBeASubBufferOrSharedMemory) {
  const Kernel kernel = store();
  const Buffer whole = zeros<cl_ulong>(256);
  const cl_buffer_region region{1024, 8};
  const auto part = create<Buffer>(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  set_arguments(kernel, part, whole);  // a later value replaces the buffer
  run(kernel, 1, part, cl_uint2{{0, 7}}, cl_ushort{0});
  EXPECT_EQ(read<cl_ulong>(whole)[128], 7U);

  void* shared = clSVMAlloc(context, CL_MEM_READ_WRITE, sizeof(cl_ulong), 0);
  ASSERT_CL(clSetKernelArgSVMPointer(kernel, 0, shared));
  ASSERT_CL(enqueue(queue, kernel, 1));
  cl_ulong stored = 0;
  ASSERT_CL(clEnqueueSVMMemcpy(queue, CL_TRUE, &stored, shared, sizeof stored, 0, nullptr, nullptr));
  EXPECT_EQ(stored, 7U);
  EXPECT_EQ(clSetKernelArgSVMPointer(kernel, 2, shared), CL_INVALID_ARG_VALUE);
  clSVMFree(context, shared);
}

TEST_P(Precompiled, ARequiredBlockIsTheLocalSize) {
  const Program program = load(R"(.version 7.0
.target sm_70
.address_size 64
.entry any {ret;}
.entry shaped(.param .u64 to) .pragma "nounroll"; .reqntid 3, 2 {
  .reg .b64 %to;
  .reg .b32 %width;
  ld.param.u64 %to, [to];
  mov.u32 %width, %ntid.x;
  st.global.u32 [%to], %width;
  ret;
})");
  const auto shaped = create<Kernel>(clCreateKernel, program, "shaped");
  const Buffer out = zeros<cl_uint>(1);
  run(shaped, {{96, 4}, {}}, out);
  EXPECT_EQ(read<cl_uint>(out)[0], 3U);
  EXPECT_EQ(enqueue(queue, shaped, {{96, 4}, {6, 1}}), CL_INVALID_WORK_GROUP_SIZE);
  run(create<Kernel>(clCreateKernel, program, "any"), {{8}, {4}});
}

TEST_P(Precompiled, WhatCudaCannotDoIsRefused) {
  const Kernel kernel = store();
  const Buffer out = zeros<cl_ulong>(1);
  const cl_uint word = 0;
  EXPECT_EQ(clSetKernelArg(kernel, 0, sizeof word, &word), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(kernel, 3, sizeof word, &word), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr), CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
  set_arguments(kernel, out, cl_uint2{}, cl_ushort{});
  EXPECT_EQ(enqueue(queue, kernel, {{1}, {1}, {5}}), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_EQ(enqueue(queue, kernel, {{1, 70'000}, {1, 1}}), CL_INVALID_GLOBAL_WORK_SIZE);
  EXPECT_EQ(enqueue(queue, kernel, {{5}, {2}}), CL_INVALID_WORK_GROUP_SIZE);
  set_argument(kernel, 3, Local{1 << 20});
  EXPECT_EQ(enqueue(queue, kernel, 1), CL_OUT_OF_RESOURCES);

  EXPECT_EQ(status_of(handwritten_ptx.substr(0, 300)), CL_INVALID_BINARY);
  EXPECT_EQ(status_of(".version 99.0\n.target sm_70\n.address_size 64\n"), CL_INVALID_BINARY);
}

class FromNvcc : public Precompiled {
 protected:
  void SetUp() override {
    Precompiled::SetUp();
    if (IsSkipped() || HasFailure()) return;
    if (from_nvcc(".ptx").empty()) GTEST_SKIP() << "this was built without the CUDA toolkit";
    if (std::stoi(info_text(clGetDeviceInfo, device, CL_DRIVER_VERSION)) < TOOLKIT_VERSION) {
      GTEST_SKIP() << "the driver is older than the toolkit";
    }
    if (info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) == 7 &&
        info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV) < 5) {
      GTEST_SKIP() << "the files are for sm_75 and later";
    }
  }

  // A cubin runs on later GPUs of its major generation.
  std::string cubin(bool for_this_gpu) const {
    const auto major = info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
    const cl_uint own = major == 7 ? 75 : 10 * major;
    return from_nvcc("_sm_" + std::to_string(for_this_gpu ? own : own == 80 ? 90 : 80) + ".cubin");
  }

  void expect_signatures(const Program& program) const {
    EXPECT_EQ(info<size_t>(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS), 3U);
    EXPECT_EQ(info<cl_uint>(clGetKernelInfo, create<Kernel>(clCreateKernel, program, "nothing"), CL_KERNEL_NUM_ARGS),
              0U);
    const auto mixed = create<Kernel>(clCreateKernel, program, "mixed");
    EXPECT_EQ(info<cl_uint>(clGetKernelInfo, mixed, CL_KERNEL_NUM_ARGS), 7U);
    const cl_long4 zero{};
    for (cl_uint index = 0; const size_t size : {1, 8, 2, 16, 16, 8, 8}) {
      EXPECT_EQ(clSetKernelArg(mixed, index, size + 1, &zero), CL_INVALID_ARG_SIZE);
      EXPECT_CL(clSetKernelArg(mixed, index++, size, &zero));
    }
  }

  void expect_results(const Program& program) const {
    const auto mixed = create<Kernel>(clCreateKernel, program, "mixed");
    const Buffer out = zeros<cl_long>(1);
    run(mixed, 1, cl_char{1}, out, cl_short{20}, Triple{300, 4000, 5}, cl_int4{{60'000, 0, 0, 700'000}},
        cl_long{1} << 40, buffer<cl_int>({8'000'000}));
    EXPECT_EQ(read<cl_long>(out)[0], (cl_long{1} << 40) + 8'764'326);
    ASSERT_CL(clSetKernelArg(mixed, 6, sizeof(cl_mem), nullptr));
    run(mixed, 1);
    EXPECT_EQ(read<cl_long>(out)[0], (cl_long{1} << 40) + 764'325);

    const Buffer data = buffer<cl_int>({1, 2, 3, 4, 5, 6});
    run(create<Kernel>(clCreateKernel, program, "reverse"), {{3, 2}, {3, 1}}, data, Local{3 * sizeof(cl_int)});
    EXPECT_EQ(read<cl_int>(data), (std::vector<cl_int>{31, 21, 11, 64, 54, 44}));
    run(create<Kernel>(clCreateKernel, program, "nothing"), 1000);
  }
};
INSTANTIATE_TEST_SUITE_P(Each, FromNvcc, ::testing::Values<cl_device_type>(CL_DEVICE_TYPE_GPU), device_label);

TEST_P(FromNvcc, PtxAndAFatbinRun) {
  for (const char* ending : {".ptx", ".fatbin"}) {
    SCOPED_TRACE(ending);
    const Program program = load(from_nvcc(ending));
    expect_signatures(program);
    expect_results(program);
  }
}

TEST_P(FromNvcc, ACubinLoadsAndRunsOnHardware) {
  if (cubin(true).empty()) GTEST_SKIP() << "no cubin was built for this GPU";
  const Program program = load(cubin(true));
  expect_signatures(program);
  if (!is_simulated()) expect_results(program);
}

TEST_P(FromNvcc, AFileForAnotherGpuOrCutShortIsRefused) {
  EXPECT_EQ(status_of(cubin(false)), CL_INVALID_BINARY);
  if (info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) != 7) {
    EXPECT_EQ(status_of(from_nvcc("_sm_75.fatbin")), CL_INVALID_BINARY);
  }
  for (const std::string& file : {cubin(true), from_nvcc(".fatbin")}) {
    for (size_t size = 5; size < file.size(); size += 397) {
      EXPECT_EQ(status_of(file.substr(0, size)), CL_INVALID_BINARY) << size;
    }
  }
}

}  // namespace
}  // namespace clutch::test
