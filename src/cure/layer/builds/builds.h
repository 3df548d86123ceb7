/* The cure `builds`. A program whose source was built already is left unbuilt, and borrows the driver's object that was
 * built: its kernels are made there, and its queries are answered there. That takes microseconds, and gives the log and
 * argument information of a source build. A binary gives neither, and asking PoCL for one compiles every kernel. */
#pragma once

#include "cure/layer/cure.h"

extern const Cure builds_cure;

/* How many more program objects the driver has in the context than it would have without the cure. */
guint builds_count_extra_programs(cl_context context);
