#include "backends/cpu/loaded_code.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstring>

#include "support/file.hpp"

namespace clutch::cpu {
namespace {

// dlopen knows a library by its path, and descriptor numbers recur. Keeping each one open would let a program with
// many kernels run out of them, so the path spells a serial number in steps that lead nowhere. It names the process
// by number because a debugger opens it too.
std::string unique_path(int file) {
  static std::atomic<uint64_t> serial;
  std::array<char, 32> process{};
  std::string path = "/proc/";
  path += readlink("/proc/self", process.data(), process.size() - 1) > 0 ? process.data() : "self";
  path += "/fd/";
  for (uint64_t bits = ++serial; bits != 0; bits /= 2) path += bits % 2 != 0 ? "./" : "/";
  return path + std::to_string(file);
}

}  // namespace

LoadedCode::~LoadedCode() {
  if (library_ != nullptr) dlclose(library_);
}

Result<CpuEntry*> LoadedCode::load(const std::string& name, std::string_view bytes) {
  const FileDescriptor file(memfd_create(name.substr(0, 200).c_str(), MFD_CLOEXEC));
  if (!file) return fail(CL_OUT_OF_RESOURCES, "memfd_create: {}", std::strerror(errno));
  const bool written = write(file.get(), bytes.data(), bytes.size()) == std::ssize(bytes);
  if (written) library_ = dlopen(unique_path(file.get()).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library_ != nullptr ? dlsym(library_, cpu_entry_name) : nullptr;
  if (entry != nullptr) return reinterpret_cast<CpuEntry*>(entry);
  return fail(CL_OUT_OF_RESOURCES, "cannot load '{}': {}", name, written ? dlerror() : "no memory for its code");
}

}  // namespace clutch::cpu
