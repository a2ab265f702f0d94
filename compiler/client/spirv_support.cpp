#include "compiler/client/spirv_support.hpp"

#include <algorithm>
#include <spirv/unified1/spirv.hpp11>

namespace tuff {
namespace {

using enum spv::Capability;

struct Row {
  spv::Capability capability;
  std::string_view requirement;     ///< An extension or feature of OpenCL C; empty if every device has it.
  const char* extension = nullptr;  ///< Of SPIR-V, which defines the capability.
};

constexpr Row rows[] = {
    {Addresses},
    {Float16Buffer},
    {Int8},
    {Int16},
    {Int64},
    {Kernel},
    {Linkage},
    {UniformDecoration},
    {Vector16},
    {ExpectAssumeKHR, "", "SPV_KHR_expect_assume"},

    {Float16, "cl_khr_fp16"},
    {Float64, "cl_khr_fp64"},
    {Int64Atomics, "cl_khr_int64_base_atomics"},
    {GenericPointer, "__opencl_c_generic_address_space"},
    {Groups, "__opencl_c_work_group_collective_functions"},
    {Pipes, "__opencl_c_pipes"},
    {DeviceEnqueue, "__opencl_c_device_enqueue"},

    {Image1D, "__opencl_c_images"},
    {ImageBasic, "__opencl_c_images"},
    {ImageBuffer, "__opencl_c_images"},
    {LiteralSampler, "__opencl_c_images"},
    {Sampled1D, "__opencl_c_images"},
    {SampledBuffer, "__opencl_c_images"},
    {ImageReadWrite, "__opencl_c_read_write_images"},
    {ImageMipmap, "cl_khr_mipmap_image_writes"},

    {SubgroupDispatch, "__opencl_c_subgroups"},
    {GroupNonUniform, "cl_khr_subgroup_non_uniform_vote"},
    {GroupNonUniformVote, "cl_khr_subgroup_non_uniform_vote"},
    {GroupNonUniformArithmetic, "cl_khr_subgroup_non_uniform_arithmetic"},
    {GroupNonUniformBallot, "cl_khr_subgroup_ballot"},
    {GroupNonUniformClustered, "cl_khr_subgroup_clustered_reduce"},
    {GroupNonUniformShuffle, "cl_khr_subgroup_shuffle"},
    {GroupNonUniformShuffleRelative, "cl_khr_subgroup_shuffle_relative"},
    {GroupNonUniformRotateKHR, "cl_khr_subgroup_rotate", "SPV_KHR_subgroup_rotate"},
    {GroupUniformArithmeticKHR, "cl_khr_work_group_uniform_arithmetic", "SPV_KHR_uniform_group_instructions"},

    {BitInstructions, "cl_khr_extended_bit_ops", "SPV_KHR_bit_instructions"},
    {DotProduct, "cl_khr_integer_dot_product", "SPV_KHR_integer_dot_product"},
    {DotProductInput4x8BitPacked, "cl_khr_integer_dot_product"},
    {DotProductInput4x8Bit, "__opencl_c_integer_dot_product_input_4x8bit"},
    {ShaderClockKHR, "cl_khr_kernel_clock", "SPV_KHR_shader_clock"},

    {AtomicFloat16AddEXT, "__opencl_c_ext_fp16_global_atomic_add", "SPV_EXT_shader_atomic_float16_add"},
    {AtomicFloat32AddEXT, "__opencl_c_ext_fp32_global_atomic_add", "SPV_EXT_shader_atomic_float_add"},
    {AtomicFloat64AddEXT, "__opencl_c_ext_fp64_global_atomic_add"},
    {AtomicFloat16MinMaxEXT, "__opencl_c_ext_fp16_global_atomic_min_max"},
    {AtomicFloat32MinMaxEXT, "__opencl_c_ext_fp32_global_atomic_min_max", "SPV_EXT_shader_atomic_float_min_max"},
    {AtomicFloat64MinMaxEXT, "__opencl_c_ext_fp64_global_atomic_min_max"},
};

bool isMet(const Row& row, const LanguageSupport& language) {
  return row.requirement.empty() || std::ranges::contains(language.extensions, row.requirement) ||
         std::ranges::contains(language.features, row.requirement);
}

}  // namespace

SpirvSupport spirvSupport(const LanguageSupport& language) {
  SpirvSupport support{.instructionSets = {"OpenCL.std"},
                       .extensions = {"SPV_KHR_linkonce_odr", "SPV_KHR_no_integer_wrap_decoration"}};
  for (const Row& row : rows) {
    if (!isMet(row, language)) continue;
    support.capabilities.push_back(static_cast<uint32_t>(row.capability));
    if (row.extension != nullptr) support.extensions.push_back(row.extension);
  }
  return support;
}

std::optional<std::string_view> missingFor(uint32_t capability, const LanguageSupport& language) {
  const Row* row = std::ranges::find(rows, static_cast<spv::Capability>(capability), &Row::capability);
  if (row == std::end(rows) || isMet(*row, language)) return std::nullopt;
  return row->requirement;
}

}  // namespace tuff
