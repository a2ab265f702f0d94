#pragma once

#include <vector>

#include "conformance/accuracy/functions.hpp"

namespace accuracy {

/// Evaluates a function of one float on the default device for all 2^32 arguments, and in double beside it. From each
/// run of 4096 neighbours it returns the one at which the two differ most, for the host's library to judge.
std::vector<Sample> sieveAllFloats(const Function& function);

}  // namespace accuracy
