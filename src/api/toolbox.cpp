#include "api/toolbox.hpp"

#include "compiler/client/cache.hpp"
#include "core/device.hpp"

namespace clutch {
namespace {

std::vector<Toolbox::Device> list_devices() {
  std::vector<Toolbox::Device> devices;
  for (const Ref<Device>& device : Platform::get().devices()) devices.push_back({&device->backend(), device->target()});
  return devices;
}

Result<compiler::Target> target_named(std::string_view name) {
  TRY(const backend::DeviceProperties properties, backend::describe_target(name));
  return target_of(properties);
}

}  // namespace

const Toolbox& toolbox() {
  static constexpr Toolbox tools{list_devices,         findings,
                                 target_named,         compiler::cache::directory,
                                 compiler::build_file, compiler::build_c_program,
                                 compiler::generate,   compiler::to_program_binary};
  return tools;
}

}  // namespace clutch
