#include "core/features.hpp"

#include <initializer_list>

#include "compiler/client/spirv.hpp"

namespace clutch {
namespace {

constexpr cl_device_type everywhere = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU;

struct Offer {
  const char* name;
  cl_device_type devices;
  cl_version version = CL_MAKE_VERSION(1, 0, 0);
};

// The compiler defines what is offered here, and the device queries that describe a feature follow from it.
constexpr std::initializer_list<Offer> offers{
    {"cl_khr_icd", everywhere},
    {"cl_khr_extended_versioning", everywhere},
    {"cl_khr_create_command_queue", everywhere},
    {"cl_khr_suggested_local_work_size", everywhere},

    {"cl_khr_byte_addressable_store", everywhere},
    {"__opencl_c_int64", everywhere},
    {"cl_khr_fp64", everywhere},
    {"__opencl_c_fp64", everywhere},
    {"cl_khr_fp16", everywhere},
    {"cl_khr_extended_bit_ops", everywhere},
    {"cl_khr_integer_dot_product", everywhere, CL_MAKE_VERSION(2, 0, 0)},
    {"__opencl_c_integer_dot_product_input_4x8bit", everywhere},
    {"__opencl_c_integer_dot_product_input_4x8bit_packed", everywhere},

    {"cl_khr_global_int32_base_atomics", everywhere},
    {"cl_khr_global_int32_extended_atomics", everywhere},
    {"cl_khr_local_int32_base_atomics", everywhere},
    {"cl_khr_local_int32_extended_atomics", everywhere},
    {"cl_khr_int64_base_atomics", everywhere},
    {"cl_khr_int64_extended_atomics", everywhere},
    {"__opencl_c_atomic_order_acq_rel", everywhere},
    {"__opencl_c_atomic_order_seq_cst", everywhere},
    {"__opencl_c_atomic_scope_device", everywhere},
    {"__opencl_c_atomic_scope_all_devices", everywhere},
    {"cl_ext_float_atomics", everywhere},
    {"__opencl_c_ext_fp32_global_atomic_add", everywhere},
    {"__opencl_c_ext_fp32_global_atomic_min_max", everywhere},
    {"__opencl_c_ext_fp32_local_atomic_add", everywhere},
    {"__opencl_c_ext_fp32_local_atomic_min_max", everywhere},
    {"__opencl_c_ext_fp64_global_atomic_add", everywhere},
    {"__opencl_c_ext_fp64_global_atomic_min_max", everywhere},
    {"__opencl_c_ext_fp64_local_atomic_add", everywhere},
    {"__opencl_c_ext_fp64_local_atomic_min_max", everywhere},

    {"__opencl_c_generic_address_space", everywhere},
    {"__opencl_c_program_scope_global_variables", everywhere},
    {"__opencl_c_work_group_collective_functions", everywhere},
    {"__opencl_c_subgroups", everywhere},
    // This also promises that sub-groups make independent forward progress, which they cannot on one thread.
    {"cl_khr_subgroups", CL_DEVICE_TYPE_GPU},
    {"cl_khr_subgroup_extended_types", everywhere},
    {"cl_khr_subgroup_non_uniform_vote", everywhere},
    {"cl_khr_subgroup_ballot", everywhere},
    {"cl_khr_subgroup_non_uniform_arithmetic", everywhere},
    {"cl_khr_subgroup_shuffle", everywhere},
    {"cl_khr_subgroup_shuffle_relative", everywhere},
    {"cl_khr_subgroup_clustered_reduce", everywhere},
    {"cl_khr_subgroup_rotate", everywhere},

    {"__opencl_c_images", everywhere},
    {"__opencl_c_read_write_images", everywhere},
    {"__opencl_c_3d_image_writes", everywhere},
    {"cl_khr_3d_image_writes", everywhere},
    {"cl_khr_depth_images", everywhere},
    {"cl_khr_image2d_from_buffer", everywhere},
};

std::vector<Feature> features_of_type(cl_device_type type) {
  std::vector<Feature> features;
  for (const Offer& offer : offers) {
    if ((offer.devices & type) == 0) continue;
    Feature& feature = features.emplace_back(offer.name, offer.version);
    if (!feature.is_extension()) feature.version = CL_MAKE_VERSION(3, 0, 0);
  }
  if (compiler::spirv::translator().empty()) return features;
  for (const char* name :
       {"cl_khr_il_program", "cl_khr_spirv_linkonce_odr", "cl_khr_spirv_no_integer_wrap_decoration"}) {
    features.emplace_back(name, CL_MAKE_VERSION(1, 0, 0));
  }
  return features;
}

}  // namespace

std::vector<Feature> features_of(const backend::DeviceProperties& device) {
  std::vector<Feature> features = features_of_type(device.type);
  for (const std::string& name : device.extensions) features.emplace_back(name, CL_MAKE_VERSION(1, 0, 0));
  return features;
}

compiler::Target target_of(const backend::DeviceProperties& device) {
  compiler::Target target = device.target;
  for (const Feature& feature : features_of(device)) target.extensions.push_back(feature.name);
  return target;
}

}  // namespace clutch
