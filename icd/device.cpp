// Sub-devices and timers.
#include "icd/api_call.hpp"
#include "support/clock.hpp"

using namespace tuff;

namespace {

struct Partition {
  std::vector<cl_uint> unitCounts;
  std::vector<cl_device_partition_property> properties;
};

Partition partitionEqually(cl_uint units, const cl_device_partition_property* properties) {
  const cl_device_partition_property each = properties[1];
  require(each > 0 && properties[2] == 0, CL_INVALID_VALUE, "an equal partition takes one positive number");
  require(each <= units, CL_INVALID_DEVICE_PARTITION_COUNT, "the device has only {} compute units", units);
  require(each < units, CL_DEVICE_PARTITION_FAILED, "one part with all the compute units is no partition");
  return {std::vector<cl_uint>(units / each, each), {properties, properties + 3}};
}

Partition partitionByCounts(cl_uint units, const cl_device_partition_property* properties) {
  Partition partition;
  const cl_device_partition_property* count = properties + 1;
  for (cl_uint left = units; *count != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; left -= *count++) {
    require(*count > 0 && *count <= left, CL_INVALID_DEVICE_PARTITION_COUNT,
            "the counts must be positive, and add up to at most {}", units);
    partition.unitCounts.push_back(*count);
  }
  require(!partition.unitCounts.empty(), CL_INVALID_DEVICE_PARTITION_COUNT, "the list of counts is empty");
  partition.properties.assign(properties, count + 1);
  partition.properties.push_back(0);
  return partition;
}

Partition parsePartition(const Capabilities& device, const cl_device_partition_property* properties) {
  requireGiven(properties, "the list of properties");
  require(device.canPartition, CL_INVALID_VALUE, "the device cannot be partitioned");
  switch (properties[0]) {
    case CL_DEVICE_PARTITION_EQUALLY:   return partitionEqually(device.computeUnits, properties);
    case CL_DEVICE_PARTITION_BY_COUNTS: return partitionByCounts(device.computeUnits, properties);
    default:                            fail(CL_INVALID_VALUE, "partition type {:#x} is not supported", properties[0]);
  }
}

}  // namespace

cl_int clCreateSubDevices(cl_device_id parentHandle, const cl_device_partition_property* properties, cl_uint capacity,
                          cl_device_id* devices, cl_uint* count) {
  return apiCall(parentHandle, [&](PlatformDevice& parent) {
    const Partition partition = parsePartition(parent.capabilities(), properties);
    require(!devices || capacity >= partition.unitCounts.size(), CL_INVALID_VALUE,
            "there are {} sub-devices, and there is room for {}", partition.unitCounts.size(), capacity);
    if (count) *count = partition.unitCounts.size();
    if (!devices) return;

    std::vector<Ref<PlatformDevice>> parts;
    cl_uint firstUnit = 0;
    for (const cl_uint unitCount : partition.unitCounts) {
      Device& part = *parent.workingBackend().partition(firstUnit, unitCount);
      parts.push_back(make<PlatformDevice>(part, parent, partition.properties));
      firstUnit += unitCount;
    }
    for (const Ref<PlatformDevice>& part : parts) *devices++ = part->giveToApplication();
  });
}

// Only sub-devices are counted.
cl_int clRetainDevice(cl_device_id handle) {
  return apiCall(handle, [](PlatformDevice& device) {
    if (device.parent()) device.retainForApplication();
  });
}

cl_int clReleaseDevice(cl_device_id handle) {
  return apiCall(handle, [](PlatformDevice& device) {
    require(!device.parent() || device.releaseForApplication(), CL_INVALID_DEVICE, "the device has been released");
  });
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong* hostTime) {
  return apiCall(device, [&](PlatformDevice&) {
    requireGiven(hostTime, "the place for the host's time");
    *hostTime = hostNanoseconds();
  });
}

// Every device reports its times on the host's clock.
cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong* deviceTime, cl_ulong* hostTime) {
  return apiCall(device, [&](PlatformDevice&) {
    requireGiven(deviceTime, "the place for the device's time");
    requireGiven(hostTime, "the place for the host's time");
    *deviceTime = *hostTime = hostNanoseconds();
  });
}
