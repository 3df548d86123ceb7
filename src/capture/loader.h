/* Sees that a program gets an OpenCL loader that supports layers. The CUDA toolkit's does not, and is often first on
 * the library path or in a program's RUNPATH. */
#pragma once

#include "layer/variables.h"

#include <glib.h>

gboolean loader_supports_layers(const char *path);
/* Links one into `scratch`, which it puts first on the library path. Returns FALSE if the system has none. */
gboolean loader_put_first(GStrv *environment, const char *scratch);
