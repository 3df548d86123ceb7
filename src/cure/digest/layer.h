/* The layer that `riffle cure --check` lists above the cures, in plain runs as well as cured ones. It hashes every byte
 * that comes back from a device. It writes to none of the program's memory, and in a timed run adds no wait or flush.
 */
#pragma once

#include "layer/entry.h"
#include "layer/lock.h"

/* The last parameters of every command, and the arguments that pass them on. */
#define ORDER_PARAMETERS cl_uint wait_count, const cl_event *waits, cl_event *event
#define ORDER_ARGUMENTS wait_count, waits, event

void reads_install(cl_icd_dispatch *table);
void waits_install(cl_icd_dispatch *table);
void writes_install(cl_icd_dispatch *table);
