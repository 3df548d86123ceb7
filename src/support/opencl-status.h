/* The names of OpenCL's statuses, for the engine's errors and for traces of other programs. */
#pragma once

#include <glib.h>

/* "CL_INVALID_VALUE", or "an unknown status". */
const char *opencl_status_name(gint32 status);
