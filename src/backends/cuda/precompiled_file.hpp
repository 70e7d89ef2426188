// The files that nvcc makes: PTX, cubin and fatbin.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/result.hpp"

namespace clutch::cuda {

struct Signature {
  std::string name;
  std::vector<uint32_t> parameter_sizes;
  std::array<uint32_t, 3> required_block{};  // of .reqntid, or zeros
};

struct PrecompiledFile {
  std::string image;  // as the driver wants it
  bool is_ptx = false;
};

// Nothing, if it is none of the three. One that is cut short is an error, since the driver is never told its length.
Result<std::optional<PrecompiledFile>> recognize_file(std::string_view bytes);

// The kernels of PTX that the driver has accepted.
Result<std::vector<Signature>> signatures_in(std::string_view ptx);

}  // namespace clutch::cuda
