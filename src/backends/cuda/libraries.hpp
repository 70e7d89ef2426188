// cuBLAS and cuSOLVER, which are opened at first use, at work on one stream.
#pragma once

#include <vector>

#include "backends/cuda/gpu.hpp"
#include "builtins/catalog.hpp"

struct cublasContext;
struct cusolverDnContext;
struct cusolverDnParams;

namespace clutch::cuda {

bool has_cublas();
bool has_cusolver();

// A stream's handles and workspace, made at first use and kept. The GPU's context is current in every call.
class StreamLibraries {
 public:
  StreamLibraries(Gpu& gpu, CUstream stream) : gpu_(gpu), stream_(stream) {}
  StreamLibraries(const StreamLibraries&) = delete;
  StreamLibraries& operator=(const StreamLibraries&) = delete;

  // Comes last, while the stream still exists. cuBLAS waits here for all work on the GPU.
  void close();

  bool has_multiplied() const { return blas_ != nullptr; }

  Result<void> multiply(const builtins::BuiltIn& built_in, const builtins::GemmArguments& gemm);
  // Leaves the problem's status alone, and returns the device address of the solver's `info`. n is not 0.
  Result<backend::Address> solve(const builtins::BuiltIn& built_in, const builtins::Eigenproblem& problem);

 private:
  Result<void> open_solver();
  Result<void> solve_standard(uint32_t real_size, const builtins::Eigenproblem& problem);
  template <class Real, class Size, class Solve>
  Result<void> solve_generalized(Size size_of_work, Solve solver, const builtins::Eigenproblem& problem);
  Result<void> reserve_workspace(size_t size);
  int* info() const;
  void* work() const;

  Gpu& gpu_;
  CUstream stream_;
  cublasContext* blas_ = nullptr;
  cusolverDnContext* solver_ = nullptr;
  cusolverDnParams* solver_options_ = nullptr;
  std::unique_ptr<backend::Allocation> workspace_;  // `info`, and then the solver's work
  size_t work_size_ = 0;
  std::vector<std::byte> host_work_;
};

}  // namespace clutch::cuda
