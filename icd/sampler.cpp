#include "runtime/memory/sampler.hpp"

#include "icd/reply.hpp"

using namespace tuff;

namespace {

cl_sampler createSampler(Context& context, cl_ulong normalized, cl_ulong addressing, cl_ulong filter,
                         std::vector<cl_sampler_properties> properties) {
  require(normalized == CL_TRUE || normalized == CL_FALSE, CL_INVALID_VALUE, "{} is no boolean", normalized);
  require(addressing >= CL_ADDRESS_NONE && addressing <= CL_ADDRESS_MIRRORED_REPEAT, CL_INVALID_VALUE,
          "{:#x} is no addressing mode", addressing);
  require(filter == CL_FILTER_NEAREST || filter == CL_FILTER_LINEAR, CL_INVALID_VALUE, "{:#x} is no filter mode",
          filter);
  Sampler::Description description{static_cast<cl_bool>(normalized), static_cast<cl_addressing_mode>(addressing),
                                   static_cast<cl_filter_mode>(filter), std::move(properties)};
  return make<Sampler>(context, std::move(description))->giveToApplication();
}

void answerSamplerQuery(const Sampler& sampler, cl_sampler_info name, const Reply& reply) {
  const Sampler::Description& description = sampler.description();
  switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT:   return reply.value<cl_uint>(sampler.applicationCount());
    case CL_SAMPLER_CONTEXT:           return reply.handle(sampler.context());
    case CL_SAMPLER_NORMALIZED_COORDS: return reply.value<cl_bool>(description.normalizedCoordinates);
    case CL_SAMPLER_ADDRESSING_MODE:   return reply.value<cl_addressing_mode>(description.addressing);
    case CL_SAMPLER_FILTER_MODE:       return reply.value<cl_filter_mode>(description.filter);
    case CL_SAMPLER_PROPERTIES:        return reply.list<cl_sampler_properties>(description.properties);
    default:                           failForQuery(name);
  }
}

}  // namespace

cl_sampler clCreateSamplerWithProperties(cl_context handle, const cl_sampler_properties* properties,
                                         cl_int* errorCode) {
  return apiCreate(handle, errorCode, [&](Context& context) {
    cl_ulong normalized = CL_TRUE;
    cl_ulong addressing = CL_ADDRESS_CLAMP;
    cl_ulong filter = CL_FILTER_NEAREST;
    auto parsed = parseProperties(properties, CL_INVALID_VALUE, [&](cl_ulong name, cl_ulong value) {
      switch (name) {
        case CL_SAMPLER_NORMALIZED_COORDS: normalized = value; return true;
        case CL_SAMPLER_ADDRESSING_MODE:   addressing = value; return true;
        case CL_SAMPLER_FILTER_MODE:       filter = value; return true;
        default:                           return false;
      }
    });
    return createSampler(context, normalized, addressing, filter, std::move(parsed));
  });
}

cl_sampler clCreateSampler(cl_context handle, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter,
                           cl_int* errorCode) {
  return apiCreate(handle, errorCode,
                   [&](Context& context) { return createSampler(context, normalized, addressing, filter, {}); });
}

cl_int clRetainSampler(cl_sampler sampler) { return apiRetain(sampler); }
cl_int clReleaseSampler(cl_sampler sampler) { return apiRelease(sampler); }

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info name, size_t capacity, void* value, size_t* size) {
  return apiQuery(sampler, name, {capacity, value, size}, answerSamplerQuery);
}
