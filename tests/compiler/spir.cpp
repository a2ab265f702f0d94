#include <CL/cl_ext.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>

#include "common.hpp"
#include "compiler/program/linked_program.hpp"
#include "runtime/platform/features.hpp"
#include "support/llvm-releases/ir.hpp"
#include "tests/ir-support/ir.hpp"

namespace tuff::test {
namespace {

/// A kernel as SPIR 1.2 has it: images and events are pointers, samplers are integers, and the metadata stands apart.
constexpr std::string_view oldKernel = R"(
  @steps = private constant [2 x i32] [i32 1, i32 40]
  declare spir_func <4 x float> @_Z11read_imagef11ocl_image2d11ocl_samplerDv2_i(ptr addrspace(1), i32, <2 x i32>)
  declare spir_func ptr @_Z21async_work_group_copyPU3AS1fPKU3AS3fm9ocl_event(ptr addrspace(1), ptr addrspace(3), i64, ptr)
  declare spir_func void @_Z17wait_group_eventsiP9ocl_event(i32, ptr)

  define spir_func <4 x float> @fetch(ptr addrspace(1) %image, i32 %sampler) {
    %pixel = call spir_func <4 x float> @_Z11read_imagef11ocl_image2d11ocl_samplerDv2_i(
        ptr addrspace(1) %image, i32 %sampler, <2 x i32> zeroinitializer)
    ret <4 x float> %pixel
  }

  define spir_kernel void @k(ptr addrspace(1) %image, i32 %sampler, ptr addrspace(1) %out, ptr addrspace(3) %tile) {
    %event = alloca ptr
    %step = load i32, ptr getelementptr ([2 x i32], ptr @steps, i64 0, i64 1)
    %shifted = shl i32 1, %step
    store i32 %shifted, ptr addrspace(1) %out
    %first = call spir_func <4 x float> @fetch(ptr addrspace(1) %image, i32 %sampler)
    %second = call spir_func <4 x float> @fetch(ptr addrspace(1) %image, i32 16)
    %sum = fadd <4 x float> %first, %second
    store <4 x float> %sum, ptr addrspace(3) %tile
    %copy = call spir_func ptr @_Z21async_work_group_copyPU3AS1fPKU3AS3fm9ocl_event(
        ptr addrspace(1) %out, ptr addrspace(3) %tile, i64 4, ptr null)
    store ptr %copy, ptr %event
    call spir_func void @_Z17wait_group_eventsiP9ocl_event(i32 1, ptr %event)
    ret void
  }

  !opencl.kernels = !{!0}
  !opencl.ocl.version = !{!4}
  !0 = !{ptr @k, !1, !2, !3}
  !1 = !{!"kernel_arg_base_type", !"image2d_t", !"sampler_t", !"float*", !"float*"}
  !2 = !{!"kernel_arg_access_qual", !"read_only", !"none", !"none", !"none"}
  !3 = !{!"reqd_work_group_size", i32 2, i32 1, i32 1}
  !4 = !{i32 1, i32 2})";

std::string bitcodeFor(const char* triple) {
  const auto module = parseIr(oldKernel);
  module->setTargetTriple(tuff::portable::Triple(triple));
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(*module, stream);
  return bitcode;
}

}  // namespace

TEST_CASE("a SPIR binary loads, links and keeps its images and samplers") {
  const SharedBinary loaded = loadBinary(saveBinary(*loadBinary(asBytes(bitcodeFor("spir64-unknown-unknown")))));
  CHECK(loaded->type == CL_PROGRAM_BINARY_TYPE_INTERMEDIATE);
  LinkedProgram program(built(linkBinaries({&loaded, 1}, ""))->units);
  const PreparedKernel kernel = program.prepare("k", {});
  CHECK(kernel.info.attributes == "reqd_work_group_size(2,1,1)");
  CHECK(kernel.info.arguments.at(0).kind == ArgumentKind::Image);
  CHECK(kernel.info.arguments.at(1).kind == ArgumentKind::Sampler);
  CHECK(hasLinesInOrder(textOf(*kernel.function),
                        {"store i32 256", "fadd <4 x float>", "store.*addrspace\\(1\\)", "__tuff_barrier"}));
}

TEST_CASE("bitcode that is cut short or meant for another target is no binary") {
  const std::string whole = bitcodeFor("spir64-unknown-unknown");
  for (const std::string& bad : {whole.substr(0, whole.size() / 2), bitcodeFor("spir-unknown-unknown")})
    CHECK(errorOf([&] { loadBinary(asBytes(bad)); }) == CL_INVALID_BINARY);
}

}  // namespace tuff::test
