#include "runtime/program/program.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "icd/reply.hpp"

using namespace tuff;

namespace {

using BuildCallback = decltype(Program::Request::callback);

std::vector<Slot> allSlots(const Context& context) {
  std::vector<Slot> slots(context.slotCount());
  std::iota(slots.begin(), slots.end(), 0);
  return slots;
}

/// Those of the `allowed` slots that hold `whole` or, after it, a part of it: sub-devices use their parent's builds.
std::vector<Slot> slotsWithin(const Context& context, const std::vector<Slot>& allowed, const PlatformDevice& whole) {
  std::vector<Slot> slots;
  for (const Slot slot : allowed) {
    const PlatformDevice* device = &context.device(slot);
    const auto position = device == &whole ? slots.begin() : slots.end();
    while (device && device != &whole) device = device->parent();
    if (device) slots.insert(position, slot);
  }
  require(!slots.empty(), CL_INVALID_DEVICE, "the device is not one of the program's");
  return slots;
}

/// With no devices, the request is for all the `allowed` ones.
Program::Request makeRequest(const Context& context, const std::vector<Slot>& allowed, cl_uint deviceCount,
                             const cl_device_id* devices, const char* options, BuildCallback callback, void* userData) {
  requireCallbackFor(userData, callback);
  Program::Request request{{}, options ? options : "", callback, userData};
  for (cl_device_id device : listOf(deviceCount, devices, "devices")) {
    for (const Slot slot : slotsWithin(context, allowed, unwrap(device))) {
      if (!std::ranges::contains(request.slots, slot)) request.slots.push_back(slot);
    }
  }
  if (request.slots.empty()) request.slots = allowed;
  return request;
}

/// What there is to link for one device: something from every program, or nothing from any.
std::vector<SharedBinary> linkInputs(std::span<const cl_program> programs, Slot slot) {
  std::vector<SharedBinary> binaries;
  for (cl_program program : programs) {
    SharedBinary binary = unwrap(program).lastBuild(slot).binary;
    if (binary && binary->type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE) binaries.push_back(std::move(binary));
  }
  require(binaries.empty() || binaries.size() == programs.size(), CL_INVALID_OPERATION,
          "only some of the programs are compiled objects or libraries");
  return binaries;
}

Bytes containerFor(const Program& program, Slot slot) {
  const SharedBinary binary = program.lastBuild(slot).binary;
  return binary ? saveBinary(*binary) : Bytes();
}

template <class T, class Function>
std::vector<T> forEachDevice(const Program& program, const Function& function) {
  std::vector<T> answers(program.input().slots.size());
  std::ranges::transform(program.input().slots, answers.begin(), function);
  return answers;
}

void writeBinaries(const Program& program, const Reply& reply) {
  const std::vector<Slot>& slots = program.input().slots;
  reply.announce(slots.size() * sizeof(std::byte*));
  for (size_t index = 0; reply.target && index < slots.size(); ++index) {
    std::byte* target = static_cast<std::byte**>(reply.target)[index];
    if (target) std::ranges::copy(containerFor(program, slots[index]), target);
  }
}

void answerAboutExecutable(const Program& program, cl_program_info name, const Reply& reply) {
  const std::vector<std::string> kernels = program.kernelNames();
  if (name == CL_PROGRAM_NUM_KERNELS) return reply.value<size_t>(kernels.size());
  if (name != CL_PROGRAM_KERNEL_NAMES) return reply.value<cl_bool>(CL_FALSE);
  reply.text(fmt::format("{}", fmt::join(kernels, ";")));
}

void answerProgramQuery(const Program& program, cl_program_info name, const Reply& reply) {
  const auto deviceAt = [&](Slot slot) { return program.context().device(slot).handle(); };
  const auto binarySizeAt = [&](Slot slot) { return containerFor(program, slot).size(); };
  switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:            return reply.value<cl_uint>(program.applicationCount());
    case CL_PROGRAM_CONTEXT:                    return reply.handle(program.context());
    case CL_PROGRAM_NUM_DEVICES:                return reply.value<cl_uint>(program.input().slots.size());
    case CL_PROGRAM_DEVICES:                    return reply.list<cl_device_id>(forEachDevice<cl_device_id>(program, deviceAt));
    case CL_PROGRAM_SOURCE:                     return reply.text(program.input().source);
    case CL_PROGRAM_IL:                         return reply.list<std::byte>(program.input().spirv);
    case CL_PROGRAM_BINARY_SIZES:               return reply.list<size_t>(forEachDevice<size_t>(program, binarySizeAt));
    case CL_PROGRAM_BINARIES:                   return writeBinaries(program, reply);
    case CL_PROGRAM_NUM_KERNELS:
    case CL_PROGRAM_KERNEL_NAMES:
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return answerAboutExecutable(program, name, reply);
    default:                                    failForQuery(name);
  }
}

void answerBuildQuery(const Program& program, Slot slot, cl_program_build_info name, const Reply& reply) {
  if (name == CL_PROGRAM_BUILD_STATUS) return reply.value<cl_build_status>(program.buildStatus(slot));
  const Program::Build build = program.lastBuild(slot);
  switch (name) {
    case CL_PROGRAM_BUILD_OPTIONS: return reply.text(build.options);
    case CL_PROGRAM_BUILD_LOG:     return reply.text(build.log);
    case CL_PROGRAM_BINARY_TYPE:
      return reply.value<cl_program_binary_type>(build.binary ? build.binary->type : CL_PROGRAM_BINARY_TYPE_NONE);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return reply.value<size_t>(build.binary ? build.binary->reflection.variables.initialValue.size() : 0);
    default: failForQuery(name);
  }
}

}  // namespace

cl_program clCreateProgramWithSource(cl_context handle, cl_uint count, const char** strings, const size_t* lengths,
                                     cl_int* errorCode) {
  return apiCreate(handle, errorCode, [&](Context& context) {
    nonEmptyListOf(count, strings, "strings");
    Program::Input input{.origin = Program::Origin::Source, .slots = allSlots(context)};
    for (cl_uint index = 0; index < count; ++index) {
      requireGiven(strings[index], "one of the strings");
      // Many applications count the terminator in.
      std::string_view text(strings[index], lengths && lengths[index] ? lengths[index] : std::strlen(strings[index]));
      while (text.ends_with('\0')) text.remove_suffix(1);
      input.source += text;
    }
    return make<Program>(context, std::move(input))->giveToApplication();
  });
}

cl_program clCreateProgramWithIL(cl_context handle, const void* module, size_t size, cl_int* errorCode) {
  return apiCreate(handle, errorCode, [&](Context& context) {
    require(module && size > 0, CL_INVALID_VALUE, "the module is empty");
    Program::Input input{.origin = Program::Origin::Spirv,
                         .slots = allSlots(context),
                         .spirv = copyOf({static_cast<const std::byte*>(module), size})};
    return make<Program>(context, std::move(input))->giveToApplication();
  });
}

cl_program clCreateProgramWithBinary(cl_context handle, cl_uint deviceCount, const cl_device_id* devices,
                                     const size_t* sizes, const unsigned char** binaries, cl_int* statuses,
                                     cl_int* errorCode) {
  return apiCreate(handle, errorCode, [&](Context& context) {
    nonEmptyListOf(deviceCount, devices, "devices");
    Program::Input input{.origin = Program::Origin::Binary, .binaries = std::vector<SharedBinary>(context.slotCount())};
    for (cl_uint index = 0; index < deviceCount; ++index) input.slots.push_back(context.slotOf(unwrap(devices[index])));
    require(sizes && binaries, CL_INVALID_VALUE, "the list of binaries or of their sizes is null");

    std::optional<Error> firstFailure;
    for (cl_uint index = 0; index < deviceCount; ++index) {
      cl_int status = CL_SUCCESS;
      try {
        require(binaries[index] && sizes[index] > 0, CL_INVALID_VALUE, "binary {} is empty", index);
        input.binaries[input.slots[index]] = loadBinary(std::as_bytes(std::span(binaries[index], sizes[index])));
      } catch (const Error& error) {
        status = error.code();
        if (!firstFailure) firstFailure = error;
      }
      if (statuses) statuses[index] = status;
    }
    if (firstFailure) throw Error(*firstFailure);
    return make<Program>(context, std::move(input))->giveToApplication();
  });
}

cl_program clCreateProgramWithBuiltInKernels(cl_context handle, cl_uint deviceCount, const cl_device_id* devices,
                                             const char*, cl_int* errorCode) {
  return apiCreate(handle, errorCode, [&](Context& context) -> cl_program {
    for (cl_device_id device : nonEmptyListOf(deviceCount, devices, "devices"))
      std::ignore = context.slotOf(unwrap(device));
    fail(CL_INVALID_VALUE, "there are no built-in kernels");
  });
}

cl_int clRetainProgram(cl_program program) { return apiRetain(program); }
cl_int clReleaseProgram(cl_program program) { return apiRelease(program); }

cl_int clSetProgramSpecializationConstant(cl_program handle, cl_uint id, size_t size, const void* value) {
  return apiCall(handle, [&](Program& program) {
    require(program.input().origin == Program::Origin::Spirv, CL_INVALID_PROGRAM, "the program is not from SPIR-V");
    requireGiven(value, "the value");
    program.setSpecializationConstant(id, {static_cast<const std::byte*>(value), size});
  });
}

cl_int clBuildProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                      BuildCallback callback, void* userData) {
  return apiCall(handle, [&](Program& program) {
    program.build(
        makeRequest(program.context(), program.input().slots, deviceCount, devices, options, callback, userData));
  });
}

cl_int clCompileProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                        cl_uint headerCount, const cl_program* headerPrograms, const char** headerNames,
                        BuildCallback callback, void* userData) {
  return apiCall(handle, [&](Program& program) {
    const Program::Request request =
        makeRequest(program.context(), program.input().slots, deviceCount, devices, options, callback, userData);
    listOf(headerCount, headerPrograms, "headers");
    std::vector<EmbeddedHeader> headers;
    for (const char* name : listOf(headerCount, headerNames, "headers' names")) {
      requireGiven(name, "a header's name");
      headers.push_back({name, unwrapIn(program.context(), headerPrograms[headers.size()]).input().source});
    }
    program.compile(request, std::move(headers));
  });
}

cl_program clLinkProgram(cl_context handle, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                         cl_uint programCount, const cl_program* programHandles, BuildCallback callback, void* userData,
                         cl_int* errorCode) {
  Ref<Program> linked;
  const cl_int status = apiCall(handle, [&](Context& context) {
    Program::Request request =
        makeRequest(context, allSlots(context), deviceCount, devices, options, callback, userData);
    const std::span programs = nonEmptyListOf(programCount, programHandles, "programs");
    for (cl_program program : programs) unwrapIn(context, program);

    Program::Input input{.origin = Program::Origin::Link, .slots = request.slots};
    std::vector<std::vector<SharedBinary>> inputs(context.slotCount());
    for (const Slot slot : request.slots) inputs[slot] = linkInputs(programs, slot);
    std::erase_if(request.slots, [&](Slot slot) { return inputs[slot].empty(); });
    require(!request.slots.empty(), CL_INVALID_OPERATION, "none of the programs is a compiled object or a library");

    linked = make<Program>(context, std::move(input));
    linked->retainForApplication();  // Before the callback can release it.
    linked->link(request, std::move(inputs));
  });
  if (errorCode) *errorCode = status;
  // A failed link still gives a program, which holds the log.
  if (status == CL_SUCCESS || status == CL_LINK_PROGRAM_FAILURE) return linked->handle();
  if (linked) linked->releaseForApplication();
  return nullptr;
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t capacity, void* value, size_t* size) {
  return apiQuery(program, name, {capacity, value, size}, answerProgramQuery);
}

cl_int clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name, size_t capacity,
                             void* value, size_t* size) {
  return apiCall(handle, [&](Program& program) {
    answerBuildQuery(program, slotsWithin(program.context(), program.input().slots, unwrap(device)).front(), name,
                     {capacity, value, size});
  });
}
