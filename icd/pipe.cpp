#include "builtins/include/pipe.h"

#include <bit>

#include "icd/reply.hpp"
#include "runtime/device/run_now.hpp"
#include "runtime/memory/memory.hpp"
#include "runtime/platform/limits.hpp"

using namespace tuff;

namespace {

void answerPipeQuery(const Memory& memory, cl_pipe_info name, const Reply& reply) {
  require(memory.isPipe(), CL_INVALID_MEM_OBJECT, "the memory object is not a pipe");
  switch (name) {
    case CL_PIPE_PACKET_SIZE: return reply.value<cl_uint>(memory.description().packetSize);
    case CL_PIPE_MAX_PACKETS: return reply.value<cl_uint>(memory.description().maxPackets);
    case CL_PIPE_PROPERTIES:  return reply.list<cl_pipe_properties>({});
    default:                  failForQuery(name);
  }
}

}  // namespace

cl_mem clCreatePipe(cl_context handle, cl_mem_flags flags, cl_uint packetSize, cl_uint maxPackets,
                    const cl_pipe_properties* properties, cl_int* errorCode) {
  return apiCreate(handle, errorCode, [&](Context& context) {
    constexpr cl_mem_flags allowed = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;
    requireKnownBits(flags, allowed, "pipe's flags");
    require(!properties, CL_INVALID_VALUE, "pipes have no properties");
    require(packetSize > 0 && packetSize <= limits::pipePacketSize && maxPackets > 0, CL_INVALID_PIPE_SIZE,
            "a pipe has at least one packet, of 1 to {} bytes", limits::pipePacketSize);
    require(maxPackets <= 1U << 31, CL_MEM_OBJECT_ALLOCATION_FAILURE, "a pipe has at most 2^31 packets");

    const PipeHeader header{.packetSize = packetSize, .maxPackets = maxPackets, .slotCount = std::bit_ceil(maxPackets)};
    const Ref<Memory> pipe = Memory::create(context, {.type = CL_MEM_OBJECT_PIPE,
                                                      .flags = flags != 0 ? flags : allowed,
                                                      .size = sizeof header + uint64_t{header.slotCount} * packetSize,
                                                      .packetSize = packetSize,
                                                      .maxPackets = maxPackets});
    pipe->storage().initialize(hostLocation(&header), {sizeof header, 1, 1}, 0, 0);
    return pipe->giveToApplication();
  });
}

cl_int clGetPipeInfo(cl_mem pipe, cl_pipe_info name, size_t capacity, void* value, size_t* size) {
  return apiQuery(pipe, name, {capacity, value, size}, answerPipeQuery);
}
