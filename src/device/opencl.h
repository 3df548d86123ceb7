/* The OpenCL headers, and the vendors' constants that Debian's copy lacks. */
#pragma once

#include "support/opencl-status.h"

/* Riffle needs only 1.2, and makes a newer call only on a device that has it. */
#define CL_TARGET_OPENCL_VERSION 200
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <glib.h>

#define NV_MEM_LOCATION_HOST 1
#define NV_MEM_PINNED 2
#define AMD_MEM_PERSISTENT (1 << 6)

typedef cl_mem(CL_API_CALL *CreateBufferNV)(cl_context, cl_mem_flags, cl_bitfield, size_t, void *, cl_int *);

/* Whether the driver is out of memory, so that a smaller request may succeed. */
gboolean opencl_status_is_refusal(cl_int status);
/* Names the call and status, adds `detail` if it is not NULL, and says what to do. A refusal of memory is
 * RIFFLE_ERROR_MEMORY, and anything else RIFFLE_ERROR_DEVICE. */
void opencl_set_error(GError **error, const char *call, cl_int status, const char *detail);
