/* The one lock that guards a layer's tables. It is never held across a call to the driver, which may call the program
 * back. */
#pragma once

#include <glib.h>
#include <time.h>

void layer_lock(void);
void layer_unlock(void);
/* Whether the lock comes free by then. */
gboolean layer_can_lock(const struct timespec *deadline);
