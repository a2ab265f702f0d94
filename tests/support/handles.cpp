#include "tests/support/handles.hpp"

#include <catch2/catch_test_macros.hpp>

namespace tuff::test {

void expectSuccess(cl_int status, const char* what) {
  if (status != CL_SUCCESS) FAIL(what << " gave error " << status << " (TUFF_LOG=1 shows why)");
}

void release(cl_context context) { clReleaseContext(context); }
void release(cl_command_queue queue) { clReleaseCommandQueue(queue); }
void release(cl_mem memory) { clReleaseMemObject(memory); }
void release(cl_sampler sampler) { clReleaseSampler(sampler); }
void release(cl_program program) { clReleaseProgram(program); }
void release(cl_kernel kernel) { clReleaseKernel(kernel); }
void release(cl_event event) { clReleaseEvent(event); }

}  // namespace tuff::test
