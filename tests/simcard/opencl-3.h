/* All of OpenCL 3.0, of which the engine's own header shows only a part. Include it before that header. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_layer.h>
#undef CL_TARGET_OPENCL_VERSION

#include "device/opencl.h"
