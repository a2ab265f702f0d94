// Launches in command buffers, and cl_khr_command_buffer_mutable_dispatch.
#include <map>

#include "icd/command_buffer.hpp"
#include "icd/kernel.hpp"
#include "icd/reply.hpp"

using namespace tuff;

namespace {

using State = RecordedLaunch::State;

/// Finds now whatever would fail when the launch is enqueued, and has its code generated.
void complete(State& state, const CommandBuffer& buffer) {
  state.keptAlive = state.arguments->boundMemory(buffer.queue().slot());
  if (!state.arguments->hasAllArguments()) return;
  Job trial(buffer.context(), buffer.queue().slot());
  state.arguments->addLaunch(trial, state.range);
}

Ref<RecordedLaunch> recordLaunch(CommandBuffer& buffer, const cl_command_properties_khr* properties, Kernel& kernel,
                                 const RangeArguments& range) {
  RecordedLaunch::Description description{.kernel = kernel, .updatableFields = allMutableFields};
  cl_mutable_dispatch_asserts_khr assertions = buffer.description().assertions;
  description.properties = parseProperties(properties, CL_INVALID_VALUE, [&](cl_ulong name, cl_ulong value) {
    switch (name) {
      case CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR: description.updatableFields = value; return true;
      case CL_MUTABLE_DISPATCH_ASSERTS_KHR:          assertions |= value; return true;
      default:                                       return false;
    }
  });
  requireKnownBits(description.updatableFields, allMutableFields, "updatable fields");
  requireKnownBits(assertions, CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR, "assertions");
  require(assertions == 0 || range.localSize, CL_INVALID_VALUE, "an assertion about work-groups needs a local size");
  const bool canGetArgumentsLater = (buffer.description().flags & CL_COMMAND_BUFFER_MUTABLE_KHR) &&
                                    (description.updatableFields & CL_MUTABLE_DISPATCH_ARGUMENTS_KHR);
  if (!canGetArgumentsLater) kernel.requireArguments();

  State state{make<Kernel>(kernel), checkedRange(kernel, buffer.queue().slot(), range), range.localSize != nullptr};
  complete(state, buffer);
  return make<RecordedLaunch>(buffer, std::move(description), std::move(state));
}

void requireUpdatable(const RecordedLaunch& launch, const cl_mutable_dispatch_config_khr& update) {
  const auto fieldIf = [](bool isGiven, cl_mutable_dispatch_fields_khr field) { return isGiven ? field : 0; };
  const cl_mutable_dispatch_fields_khr fields =
      fieldIf(update.global_work_offset, CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR) |
      fieldIf(update.global_work_size, CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR) |
      fieldIf(update.local_work_size, CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR) |
      fieldIf(update.num_args || update.num_svm_args, CL_MUTABLE_DISPATCH_ARGUMENTS_KHR) |
      fieldIf(update.num_exec_infos, CL_MUTABLE_DISPATCH_EXEC_INFO_KHR);
  require((fields & ~launch.description().updatableFields) == 0, CL_INVALID_OPERATION,
          "the update changes what the command was not recorded as allowing");
  require(update.work_dim == 0 || update.work_dim == launch.state.range.dimensions, CL_INVALID_OPERATION,
          "the number of dimensions cannot change");
}

void apply(const cl_mutable_dispatch_config_khr& update, State& state, Slot slot) {
  Kernel& kernel = *state.arguments;
  for (const auto& argument : listOf(update.num_args, update.arg_list, "arguments")) {
    setArgument(kernel, argument.arg_index, argument.arg_size, argument.arg_value);
  }
  for (const auto& argument : listOf(update.num_svm_args, update.arg_svm_list, "pointer arguments")) {
    setPointerArgument(kernel, argument.arg_index, argument.arg_value);
  }
  for (const auto& info : listOf(update.num_exec_infos, update.exec_info_list, "execution information")) {
    setExecutionInfo(kernel, info.param_name, info.param_value_size, info.param_value);
  }

  const NDRange& old = state.range;
  const auto either = [](const size_t* given, const Size3& kept) { return given ? given : kept.data(); };
  state.hasLocalSize |= update.local_work_size != nullptr;
  state.range = checkedRange(
      kernel, slot,
      {old.dimensions, either(update.global_work_offset, old.offset), either(update.global_work_size, old.globalSize),
       state.hasLocalSize ? either(update.local_work_size, old.localSize) : nullptr});
}

void answerLaunchQuery(const RecordedLaunch& launch, cl_mutable_command_info_khr name, const Reply& reply) {
  const auto lock = launch.buffer().lock();
  const NDRange& range = launch.state.range;
  const auto sizes = [&](const Size3& values) { reply.list<size_t>({values.data(), range.dimensions}); };
  switch (name) {
    case CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR:       return reply.handle(launch.buffer().queue());
    case CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR:      return reply.handle(launch.buffer());
    case CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR:        return reply.value<cl_command_type>(CL_COMMAND_NDRANGE_KERNEL);
    case CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR:    return reply.list<cl_properties>(launch.description().properties);
    case CL_MUTABLE_DISPATCH_KERNEL_KHR:             return reply.handle(*launch.description().kernel);
    case CL_MUTABLE_DISPATCH_DIMENSIONS_KHR:         return reply.value<cl_uint>(range.dimensions);
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR: return sizes(range.offset);
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR:   return sizes(range.globalSize);
    case CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR:    return sizes(launch.state.hasLocalSize ? range.localSize : Size3{});
    default:                                         failForQuery(name);
  }
}

}  // namespace

cl_int clCommandNDRangeKernelKHR(cl_command_buffer_khr bufferHandle, cl_command_queue queue,
                                 const cl_command_properties_khr* properties, cl_kernel kernel, cl_uint dimensions,
                                 const size_t* offset, const size_t* globalSize, const size_t* localSize,
                                 cl_uint waitCount, const cl_sync_point_khr* waitList, cl_sync_point_khr* point,
                                 cl_mutable_command_khr* handle) {
  return apiRecord({bufferHandle, queue, waitCount, waitList, point}, [&](CommandBuffer& buffer) {
    Ref<RecordedLaunch> launch = recordLaunch(buffer, properties, unwrapIn(buffer.context(), kernel),
                                              {dimensions, offset, globalSize, localSize});
    if (handle) *handle = launch->handle();
    return launch;
  });
}

cl_int clUpdateMutableCommandsKHR(cl_command_buffer_khr handle, cl_uint count,
                                  const cl_command_buffer_update_type_khr* types, const void** updates) {
  return apiCall(handle, [&](CommandBuffer& buffer) {
    const auto lock = buffer.lock();
    require(buffer.isFinalized() && (buffer.description().flags & CL_COMMAND_BUFFER_MUTABLE_KHR), CL_INVALID_OPERATION,
            "the command buffer is not finalized, or not mutable");
    for (const cl_command_buffer_update_type_khr type : listOf(count, types, "types")) {
      require(type == CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR, CL_INVALID_VALUE, "{} is no type of update", type);
    }

    // Either all the updates take effect, or none.
    std::map<RecordedLaunch*, State> updated;
    for (const void* given : listOf(count, updates, "updates")) {
      requireGiven(given, "an update");
      const auto& update = *static_cast<const cl_mutable_dispatch_config_khr*>(given);
      RecordedLaunch& launch = unwrap(update.command);
      require(&launch.buffer() == &buffer, CL_INVALID_MUTABLE_COMMAND_KHR,
              "the command is from another command buffer");
      requireUpdatable(launch, update);
      State& state = updated.try_emplace(&launch, launch.state).first->second;
      state.arguments = make<Kernel>(*state.arguments);
      apply(update, state, buffer.queue().slot());
    }
    for (auto& [launch, state] : updated) complete(state, buffer);
    for (auto& [launch, state] : updated) launch->state = std::move(state);
  });
}

cl_int clGetMutableCommandInfoKHR(cl_mutable_command_khr command, cl_mutable_command_info_khr name, size_t capacity,
                                  void* value, size_t* size) {
  return apiQuery(command, name, {capacity, value, size}, answerLaunchQuery);
}
