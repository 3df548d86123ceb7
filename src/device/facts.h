/* The cache of what has been measured of each device's memory. Needs no OpenCL, and any thread may use it. */
#pragma once

#include "trace/record.h"

/* Holds words for `memory_facts_parse`. Every device then has those facts, and none is measured. */
#define FACTS_VARIABLE "RIFFLE_MEMORY_FACTS"

/* 0 where nothing is cached for a device of this name, or it was measured under another driver. A NULL `driver` accepts
 * any. */
MemoryFacts facts_load(const char *device_name, const char *driver);
void facts_store(const char *device_name, const char *driver, MemoryFacts facts);
/* The names of the cached devices that have this fact. */
GStrv facts_dup_devices_with(MemoryFacts fact);
