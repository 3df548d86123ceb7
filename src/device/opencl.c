#include "device/opencl.h"

#include "support/error.h"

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
