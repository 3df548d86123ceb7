/* Stable sorts for long arrays that are often in order already. GLib's take as long for those, and memory too. */
#pragma once

#include <glib.h>

void sort_array(GArray *array, GCompareFunc compare);
/* As with `g_ptr_array_sort`, the function is given pointers to the pointers. */
void sort_pointers(GPtrArray *array, GCompareFunc compare);
