/* NVIDIA's OpenCL compiler targets sm_90, which lacks Hopper's warpgroup instructions. But its binaries are PTX text.
 * So a kernel hides those instructions in comments, which are uncovered in the binary before it is built again for
 * sm_90a. */
#pragma once

#include <glib.h>

gboolean hopper_is_hidden_in(const char *source);
/* NULL where the binary is not PTX for sm_90. */
GBytes *hopper_uncover(GBytes *binary);
