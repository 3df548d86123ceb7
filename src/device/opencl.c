#include "device/opencl.h"

#include "support/error.h"

#define STATUS(name)                                                                                                   \
  { name, #name }

static const struct {
  cl_int status;
  const char *name;
} statuses[] = {
    STATUS(CL_SUCCESS),
    STATUS(CL_DEVICE_NOT_FOUND),
    STATUS(CL_DEVICE_NOT_AVAILABLE),
    STATUS(CL_COMPILER_NOT_AVAILABLE),
    STATUS(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    STATUS(CL_OUT_OF_RESOURCES),
    STATUS(CL_OUT_OF_HOST_MEMORY),
    STATUS(CL_PROFILING_INFO_NOT_AVAILABLE),
    STATUS(CL_BUILD_PROGRAM_FAILURE),
    STATUS(CL_MAP_FAILURE),
    STATUS(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    STATUS(CL_INVALID_VALUE),
    STATUS(CL_INVALID_PLATFORM),
    STATUS(CL_INVALID_DEVICE),
    STATUS(CL_INVALID_CONTEXT),
    STATUS(CL_INVALID_QUEUE_PROPERTIES),
    STATUS(CL_INVALID_COMMAND_QUEUE),
    STATUS(CL_INVALID_HOST_PTR),
    STATUS(CL_INVALID_MEM_OBJECT),
    STATUS(CL_INVALID_BINARY),
    STATUS(CL_INVALID_BUILD_OPTIONS),
    STATUS(CL_INVALID_PROGRAM),
    STATUS(CL_INVALID_PROGRAM_EXECUTABLE),
    STATUS(CL_INVALID_KERNEL_NAME),
    STATUS(CL_INVALID_KERNEL),
    STATUS(CL_INVALID_ARG_INDEX),
    STATUS(CL_INVALID_ARG_VALUE),
    STATUS(CL_INVALID_ARG_SIZE),
    STATUS(CL_INVALID_KERNEL_ARGS),
    STATUS(CL_INVALID_WORK_GROUP_SIZE),
    STATUS(CL_INVALID_WORK_ITEM_SIZE),
    STATUS(CL_INVALID_EVENT_WAIT_LIST),
    STATUS(CL_INVALID_EVENT),
    STATUS(CL_INVALID_OPERATION),
    STATUS(CL_INVALID_BUFFER_SIZE),
    STATUS(CL_INVALID_GLOBAL_WORK_SIZE),
    STATUS(CL_PLATFORM_NOT_FOUND_KHR),
};

const char *opencl_status_name(cl_int status) {
  for (gsize i = 0; i < G_N_ELEMENTS(statuses); i++) {
    if (statuses[i].status == status)
      return statuses[i].name;
  }
  return "an unknown status";
}

gboolean opencl_status_is_refusal(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
         status == CL_OUT_OF_HOST_MEMORY || status == CL_MAP_FAILURE || status == CL_INVALID_BUFFER_SIZE;
}

static const char *advice_for(cl_int status) {
  /* NVIDIA's driver also gives this status for a device that has failed. */
  if (status == CL_OUT_OF_RESOURCES)
    return "lower --device-memory or --chunk, and if that does not help, check the device and its driver";
  return opencl_status_is_refusal(status) ? "free some memory, or lower --device-memory or --chunk"
                                          : "check the device's driver, or pick another with --device";
}

void opencl_set_error(GError **error, const char *call, cl_int status, const char *detail) {
  error_set(error, opencl_status_is_refusal(status) ? RIFFLE_ERROR_MEMORY : RIFFLE_ERROR_DEVICE,
            "%s failed with %s (%d)%s%s; %s", call, opencl_status_name(status), status, detail ? ": " : "",
            detail ? detail : "", advice_for(status));
}
