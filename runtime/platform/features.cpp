#include "runtime/platform/features.hpp"

#include <span>
#include <string_view>

namespace tuff {
namespace {

using Condition = bool (*)(const Capabilities&);

bool always(const Capabilities&) { return true; }
bool withDouble(const Capabilities& device) { return device.doubleConfig != 0; }
bool withHalf(const Capabilities& device) { return device.halfConfig != 0; }
bool withInt64Atomics(const Capabilities& device) { return device.hasInt64Atomics; }
bool withDoubleAtomics(const Capabilities& device) { return withDouble(device) && withInt64Atomics(device); }
bool withSubGroups(const Capabilities& device) { return !device.subGroupSizes.empty(); }
bool onCpu(const Capabilities& device) { return device.type == CL_DEVICE_TYPE_CPU; }
bool withHostAddresses(const Capabilities& device) { return device.usesHostAddresses; }

struct Feature {
  std::string_view name;
  Condition condition = always;
  cl_version version = CL_MAKE_VERSION(1, 0, 0);
};

/// Those that only add to the API, and that every device has.
constexpr Feature platformTable[] = {
    {"cl_ext_buffer_device_address", always, CL_MAKE_VERSION(1, 0, 2)},
    {"cl_ext_image_from_buffer"},
    {"cl_ext_image_requirements_info", always, CL_MAKE_VERSION(0, 5, 0)},
    {"cl_ext_immutable_memory_objects"},
    {"cl_khr_command_buffer", always, CL_MAKE_VERSION(0, 9, 8)},
    {"cl_khr_command_buffer_mutable_dispatch", always, CL_MAKE_VERSION(0, 9, 5)},
    {"cl_khr_create_command_queue"},
    {"cl_khr_device_uuid"},
    {"cl_khr_extended_versioning"},
    {"cl_khr_icd"},
    {"cl_khr_il_program"},
    {"cl_khr_suggested_local_work_size"},
};

constexpr Feature apiTable[] = {
    {"cl_ext_cxx_for_opencl"},
    {"cl_khr_expect_assume"},
    {"cl_khr_spirv_linkonce_odr"},
    {"cl_khr_spirv_no_integer_wrap_decoration"},
    {"cl_khr_spirv_queries"},
    {"cl_khr_spir"},
    {"cl_intel_unified_shared_memory", withHostAddresses},
};

/// Those that define a macro in OpenCL C.
constexpr Feature languageTable[] = {
    {"cl_khr_byte_addressable_store"},
    {"cl_khr_fp16", withHalf},
    {"cl_khr_fp64", withDouble},
    {"cl_khr_global_int32_base_atomics"},
    {"cl_khr_global_int32_extended_atomics"},
    {"cl_khr_int64_base_atomics", withInt64Atomics},
    {"cl_khr_int64_extended_atomics", withInt64Atomics},
    {"cl_khr_local_int32_base_atomics"},
    {"cl_khr_local_int32_extended_atomics"},
    {"cl_khr_3d_image_writes"},
    {"cl_khr_depth_images"},
    {"cl_khr_image2d_from_buffer"},
    {"cl_khr_srgb_image_writes"},
    {"cl_khr_extended_bit_ops"},
    {"cl_khr_integer_dot_product", always, CL_MAKE_VERSION(2, 0, 0)},
    {"cl_ext_float_atomics"},
    {"cl_khr_kernel_clock", onCpu},
    {"cl_intel_required_subgroup_size", withSubGroups},
    {"cl_khr_subgroup_ballot", withSubGroups},
    {"cl_khr_subgroup_clustered_reduce", withSubGroups},
    {"cl_khr_subgroup_extended_types", withSubGroups},
    {"cl_khr_subgroup_non_uniform_arithmetic", withSubGroups},
    {"cl_khr_subgroup_non_uniform_vote", withSubGroups},
    {"cl_khr_subgroup_rotate", withSubGroups},
    {"cl_khr_subgroup_shuffle", withSubGroups},
    {"cl_khr_subgroup_shuffle_relative", withSubGroups},
};

constexpr cl_version version3 = CL_MAKE_VERSION(3, 0, 0);
constexpr Feature featureTable[] = {
    {"__opencl_c_3d_image_writes", always, version3},
    {"__opencl_c_atomic_order_acq_rel", always, version3},
    {"__opencl_c_atomic_order_seq_cst", always, version3},
    {"__opencl_c_atomic_scope_all_devices", always, version3},
    {"__opencl_c_atomic_scope_device", always, version3},
    {"__opencl_c_device_enqueue", withHostAddresses, version3},
    {"__opencl_c_ext_fp32_global_atomic_add", always, version3},
    {"__opencl_c_ext_fp32_global_atomic_min_max", always, version3},
    {"__opencl_c_ext_fp32_local_atomic_add", always, version3},
    {"__opencl_c_ext_fp32_local_atomic_min_max", always, version3},
    {"__opencl_c_ext_fp64_global_atomic_add", withDoubleAtomics, version3},
    {"__opencl_c_ext_fp64_global_atomic_min_max", withDoubleAtomics, version3},
    {"__opencl_c_ext_fp64_local_atomic_add", withDoubleAtomics, version3},
    {"__opencl_c_ext_fp64_local_atomic_min_max", withDoubleAtomics, version3},
    {"__opencl_c_fp64", withDouble, version3},
    {"__opencl_c_generic_address_space", always, version3},
    {"__opencl_c_images", always, version3},
    {"__opencl_c_int64", always, version3},
    {"__opencl_c_integer_dot_product_input_4x8bit", always, version3},
    {"__opencl_c_integer_dot_product_input_4x8bit_packed", always, version3},
    {"__opencl_c_kernel_clock_scope_device", onCpu, version3},
    {"__opencl_c_kernel_clock_scope_sub_group", onCpu, version3},
    {"__opencl_c_kernel_clock_scope_work_group", onCpu, version3},
    {"__opencl_c_pipes", always, version3},
    {"__opencl_c_program_scope_global_variables", always, version3},
    {"__opencl_c_read_write_images", always, version3},
    {"__opencl_c_subgroups", withSubGroups, version3},
    {"__opencl_c_work_group_collective_functions", always, version3},
};

std::vector<cl_name_version> select(std::initializer_list<std::span<const Feature>> tables,
                                    const Capabilities& capabilities) {
  std::vector<cl_name_version> selected;
  for (const std::span<const Feature> table : tables) {
    for (const Feature& feature : table) {
      if (!feature.condition(capabilities)) continue;
      cl_name_version& entry = selected.emplace_back(cl_name_version{feature.version, {}});
      feature.name.copy(entry.name, sizeof entry.name - 1);
    }
  }
  return selected;
}

std::vector<std::string> namesOf(const std::vector<cl_name_version>& entries) {
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const cl_name_version& entry : entries) names.emplace_back(entry.name);
  return names;
}

}  // namespace

std::vector<cl_name_version> platformExtensions() { return select({platformTable}, {}); }

std::vector<cl_name_version> deviceExtensions(const Capabilities& capabilities) {
  return select({languageTable, platformTable, apiTable}, capabilities);
}

std::vector<cl_name_version> languageFeatures(const Capabilities& capabilities) {
  return select({featureTable}, capabilities);
}

LanguageSupport languageSupport(const Capabilities& capabilities) {
  return {.extensions = namesOf(select({languageTable}, capabilities)),
          .features = namesOf(languageFeatures(capabilities))};
}

LanguageSupport fullLanguage() {
  LanguageSupport language;
  for (const Feature& extension : languageTable) language.extensions.emplace_back(extension.name);
  for (const Feature& feature : featureTable) language.features.emplace_back(feature.name);
  return language;
}

}  // namespace tuff
