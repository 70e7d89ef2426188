#include "backends/cpu/host.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "support/align.hpp"
#include "support/file.hpp"
#include "support/split.hpp"

namespace clutch::cpu {
namespace {

// The beginning of a file of /proc or /sys, or nothing. They do not tell their sizes, which read_file() needs.
std::string read_start(const std::string& path) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text(16 << 10, '\0');
  text.resize(std::max<ssize_t>(read(file.get(), text.data(), text.size()), 0));
  return text;
}

// 0 for "max", for -1 and for no text, which all mean that there is no limit.
uint64_t to_limit(const std::string& text) { return std::max(std::strtoll(text.c_str(), nullptr, 10), 0LL); }

void apply_control_group(const std::string& folder, HostResources& resources) {
  std::vector<std::string> quota = split(read_start(folder + "/cpu.max"), ' ');
  if (quota.size() != 2) quota = {read_start(folder + "/cpu.cfs_quota_us"), read_start(folder + "/cpu.cfs_period_us")};
  if (to_limit(quota[0]) != 0 && to_limit(quota[1]) != 0) {
    resources.threads = std::min<uint64_t>(resources.threads, divide_up(to_limit(quota[0]), to_limit(quota[1])));
  }
  for (const char* name : {"/memory.max", "/memory.limit_in_bytes"}) {
    if (const uint64_t limit = to_limit(read_start(folder + name)))
      resources.memory = std::min(resources.memory, limit);
  }
}

// Each line is "number:controllers:path", with no controllers in version 2. A limit on any ancestor holds too.
void apply_control_groups(HostResources& resources) {
  for (const std::string& line : split(read_start("/proc/self/cgroup"), '\n')) {
    const size_t first_colon = line.find(':');
    const size_t second_colon = line.find(':', first_colon + 1);
    const std::string controllers = line.substr(first_colon + 1, second_colon - first_colon - 1);
    if (!controllers.empty() && !controllers.contains("cpu") && !controllers.contains("memory")) continue;
    std::string folder = "/sys/fs/cgroup/" + controllers;
    apply_control_group(folder, resources);
    for (const std::string& name : split(line.substr(second_colon + 1), '/')) {
      apply_control_group(folder.append("/").append(name), resources);
    }
  }
}

uint32_t clock_mhz() {
  if (const uint64_t khz = to_limit(read_start("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq"))) {
    return khz / 1000;
  }
  // Virtual machines have no cpufreq.
  const std::string info = read_start("/proc/cpuinfo");
  const size_t colon = info.find(':', info.find("cpu MHz"));
  return colon != std::string::npos ? to_limit(info.substr(colon + 1)) : 0;
}

HostResources measure() {
  HostResources resources{.clock_mhz = clock_mhz()};
  // The main thread's mask, since the calling thread may be pinned to one core.
  const bool has_mask = sched_getaffinity(getpid(), sizeof resources.affinity, &resources.affinity) == 0;
  resources.threads = has_mask ? CPU_COUNT(&resources.affinity) : sysconf(_SC_NPROCESSORS_ONLN);
  resources.memory = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  resources.cache = std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), 0L});
  apply_control_groups(resources);
  return resources;
}

}  // namespace

const HostResources& host_resources() {
  static const HostResources resources = measure();
  return resources;
}

}  // namespace clutch::cpu
