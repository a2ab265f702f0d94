#pragma once

#include "icd/api_call.hpp"
#include "runtime/queue/command_buffer.hpp"

namespace tuff {

constexpr cl_mutable_dispatch_fields_khr allMutableFields =
    CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR | CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR | CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR |
    CL_MUTABLE_DISPATCH_ARGUMENTS_KHR | CL_MUTABLE_DISPATCH_EXEC_INFO_KHR;

/// The arguments that all functions which record a command have.
struct Recording {
  cl_command_buffer_khr buffer = nullptr;
  cl_command_queue queue = nullptr;
  cl_uint waitCount = 0;
  const cl_sync_point_khr* waitList = nullptr;
  cl_sync_point_khr* syncPoint = nullptr;
};

void checkRecording(const CommandBuffer& buffer, const Recording& recording);

/// Records the step that `makeStep` returns for the command buffer.
template <class MakeStep>
cl_int apiRecord(const Recording& recording, const MakeStep& makeStep, const char* function = __builtin_FUNCTION()) {
  const auto record = [&](CommandBuffer& buffer) {
    const auto lock = buffer.lock();
    checkRecording(buffer, recording);
    const cl_sync_point_khr point = buffer.record(makeStep(buffer));
    if (recording.syncPoint) *recording.syncPoint = point;
  };
  return apiCall(recording.buffer, record, function);
}

}  // namespace tuff
