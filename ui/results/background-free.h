#pragma once

#include <glib.h>

/* As g_free, on another thread. Giving back the pages of ten million matches would stall the window. */
void free_in_background(gpointer memory);
