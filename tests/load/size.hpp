// The load tests are short unless CLUTCH_TEST_FULL_LOAD is set.
#pragma once

#include <cstddef>
#include <cstdlib>

namespace clutch::test {

inline size_t full_or_short(size_t full, size_t brief) {
  return std::getenv("CLUTCH_TEST_FULL_LOAD") != nullptr ? full : brief;
}

}  // namespace clutch::test
