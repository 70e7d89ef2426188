// The headers that most tests include, parsed once for each program.
#include <gtest/gtest.h>

#include <random>

#include "standard.hpp"
