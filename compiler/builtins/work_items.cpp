// The work-item functions that are primitives, and the clock.
#include "compiler/builtins/builtin_call.hpp"

namespace tuff::builtins {
namespace {

using llvm::Value;

/// Primitives take a constant dimension. The translator has already dealt with those that are out of range.
Value* query(BuiltinCall& call, llvm::StringRef primitive) {
  const auto along = [&](uint64_t dimension) {
    return call.callPrimitive(primitive, call.type(), {call.getInt32(dimension)});
  };
  if (const auto dimension = call.constant(0); dimension && *dimension < 3) return along(*dimension);
  Value* result = along(0);
  for (const unsigned dimension : {1, 2})
    result = call.CreateSelect(call.CreateICmpEQ(call.argument(0), call.getInt32(dimension)), along(dimension), result);
  return result;
}

Value* read(BuiltinCall& call, llvm::StringRef primitive) { return call.callPrimitive(primitive, call.type(), {}); }

/// The result is 64 bits, or a vector of their lower and upper halves. One counter serves every scope.
Value* readClock(BuiltinCall& call) {
  return call.CreateBitCast(call.CreateIntrinsic(call.getInt64Ty(), llvm::Intrinsic::readcyclecounter, {}),
                            call.type());
}

constexpr Lowering lowerings[] = {
    {"BuiltInGlobalInvocationId", [](BuiltinCall& call) { return query(call, "__tuff_global_id"); }},
    {"BuiltInGlobalSize", [](BuiltinCall& call) { return query(call, "__tuff_global_size"); }},
    {"BuiltInGlobalOffset", [](BuiltinCall& call) { return query(call, "__tuff_global_offset"); }},
    {"BuiltInLocalInvocationId", [](BuiltinCall& call) { return query(call, "__tuff_local_id"); }},
    {"BuiltInWorkgroupSize", [](BuiltinCall& call) { return query(call, "__tuff_local_size"); }},
    {"BuiltInEnqueuedWorkgroupSize", [](BuiltinCall& call) { return query(call, "__tuff_enqueued_local_size"); }},
    {"BuiltInWorkgroupId", [](BuiltinCall& call) { return query(call, "__tuff_group_id"); }},
    {"BuiltInNumWorkgroups", [](BuiltinCall& call) { return query(call, "__tuff_group_count"); }},
    {"BuiltInWorkDim", [](BuiltinCall& call) { return read(call, "__tuff_work_dimensions"); }},
    {"BuiltInSubgroupMaxSize", [](BuiltinCall& call) { return read(call, "__tuff_sub_group_size"); }},
    {"BuiltInSubgroupId", [](BuiltinCall& call) { return read(call, "__tuff_sub_group_id"); }},
    {"BuiltInSubgroupLocalInvocationId", [](BuiltinCall& call) { return read(call, "__tuff_sub_group_local_id"); }},
    {"ReadClockKHR", readClock},
};

}  // namespace

std::span<const Lowering> workItemLowerings() { return lowerings; }

}  // namespace tuff::builtins
