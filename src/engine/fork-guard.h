/* An OpenCL driver's threads and locks do not survive a fork, so a child of a process that used one must not call it.
 */
#pragma once

#include <glib.h>

/* Call it before the driver is first used. */
void fork_guard_arm(void);
/* Fails in a process that was forked after that. */
gboolean fork_guard_check(GError **error);
