#pragma once

#include <glib.h>

/* Backs a large allocation with huge pages, on all cores, where threads would otherwise wait for each other's page
 * faults. It writes a zero in each such page, so the memory must be new. */
void huge_pages_populate(void *memory, gsize bytes);
