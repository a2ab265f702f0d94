#pragma once

#include <optional>
#include <string_view>

#include "backend-cpu/abi/processor.hpp"

namespace tuff::cpu {

/// This machine's processor, held to the instruction set that TUFF_CPU names.
Processor hostProcessor();

/// `limit` is "avx512", "avx2", "sse4" or "sse2". Any other, or one that the machine lacks, limits nothing.
Processor hostProcessor(std::string_view limit);

/// Any processor with the instruction set of that name, whether or not this machine has it.
std::optional<Processor> namedProcessor(std::string_view instructionSet);

}  // namespace tuff::cpu
