// A layer for the ICD loader that creates the file named by LAUNCH_WITNESS once a kernel has been launched.
// Several applications fall back to the host without a word, and would then pass their checks.
#include <CL/cl_layer.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>

namespace {

cl_icd_dispatch below;
cl_icd_dispatch intercepted;

template <class... Arguments>
cl_int launch(Arguments... arguments) {
  const cl_int status = below.clEnqueueNDRangeKernel(arguments...);
  if (status == CL_SUCCESS) {
    [[maybe_unused]] static const bool witnessed = std::ofstream(std::getenv("LAUNCH_WITNESS")).good();
  }
  return status;
}

}  // namespace

[[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info name, size_t size, void* value, size_t* sizeUsed) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value != nullptr && size < sizeof version)) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, &version, sizeof version);
  if (sizeUsed != nullptr) *sizeUsed = sizeof version;
  return CL_SUCCESS;
}

[[gnu::visibility("default")]] cl_int clInitLayer(cl_uint count, const cl_icd_dispatch* target, cl_uint* countUsed,
                                                  const cl_icd_dispatch** layer) {
  *countUsed = std::min<cl_uint>(count, sizeof below / sizeof(void*));
  std::memcpy(&below, target, *countUsed * sizeof(void*));
  intercepted = below;
  intercepted.clEnqueueNDRangeKernel = launch;
  *layer = &intercepted;
  return CL_SUCCESS;
}

// Newer loaders, such as the one in PyOpenCL's wheel, ignore a layer that lacks these two.
extern "C" [[gnu::visibility("default")]] cl_int clInitLayerWithProperties(cl_uint count, const cl_icd_dispatch* target,
                                                                           cl_uint* countUsed,
                                                                           const cl_icd_dispatch** layer,
                                                                           const cl_properties* /*properties*/) {
  return clInitLayer(count, target, countUsed, layer);
}

extern "C" [[gnu::visibility("default")]] cl_int clDeinitLayer() { return CL_SUCCESS; }
