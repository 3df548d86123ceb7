/* Says whether a built program has program-scope variables, which two programs must not share. The specification allows
 * them only with a -cl-std of 2.0 or later, but NVIDIA's driver and newer versions of PoCL allow them by default. */
#pragma once

#include "layer/entry.h"

/* Every doubt counts as a variable. After an error, the answer means nothing. */
cl_int find_variables(cl_program program, cl_device_id device, gboolean *has_any);
