#include "backend-cpu/host/host_processor.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>
#include <array>
#include <vector>

#include "support/log.hpp"

#include "support/settings.hpp"

namespace tuff::cpu {
namespace {

using Features = llvm::StringMap<bool>;

/// One of the microarchitecture levels of the x86-64 ABI.
struct Level {
  std::string_view setting;
  const char* name;
  const char* distinguishingFeature;
  uint32_t vectorBytes;
  bool fusedMultiplyAdd;
};

constexpr std::array<Level, 4> levels{{
    {"avx512", "x86-64-v4", "avx512vl", 64, true},
    {"avx2", "x86-64-v3", "avx2", 32, true},
    {"sse4", "x86-64-v2", "sse4.2", 16, false},
    {"sse2", "x86-64", "sse2", 16, false},
}};

/// Sorted, since it becomes part of cache keys.
std::string featureList(const Features& features) {
  std::vector<std::string> names;
  for (const auto& feature : features) names.push_back((feature.second ? "+" : "-") + feature.first().str());
  std::ranges::sort(names);
  return llvm::join(names, ",");
}

}  // namespace

std::optional<Processor> namedProcessor(std::string_view instructionSet) {
  const auto* level = std::ranges::find(levels, instructionSet, &Level::setting);
  if (level == levels.end()) return std::nullopt;
  return Processor{LLVM_HOST_TRIPLE, level->name, "", level->vectorBytes, level->fusedMultiplyAdd};
}

Processor hostProcessor() {
  const char* limit = setting("TUFF_CPU");
  return hostProcessor(limit ? limit : "");
}

Processor hostProcessor(std::string_view limit) {
  const Features features = llvm::sys::getHostCPUFeatures();
  const auto isPresent = [&](const Level& level) { return features.lookup(level.distinguishingFeature); };

  for (const Level& level : levels) {
    if (level.setting == limit && isPresent(level)) return *namedProcessor(limit);
  }
  if (!limit.empty()) log("TUFF_CPU={} is ignored: this processor has no such instruction set", limit);

  const auto* best = std::ranges::find_if(levels, isPresent);
  return {.triple = LLVM_HOST_TRIPLE,
          .name = llvm::sys::getHostCPUName().str(),
          .features = featureList(features),
          .vectorBytes = best != levels.end() ? best->vectorBytes : 16,
          .fusedMultiplyAdd = features.lookup("fma") || features.lookup("neon")};
}

}  // namespace tuff::cpu
