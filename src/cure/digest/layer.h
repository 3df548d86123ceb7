/* The layer that `riffle cure --check` lists above the cures, in plain runs as well as cured ones. It hashes every byte
 * that comes back from a device. It writes to none of the program's memory, and in a timed run adds no wait or flush.
 */
#pragma once

#include "layer/entry.h"
#include "layer/lock.h"

void reads_install(cl_icd_dispatch *table);
void waits_install(cl_icd_dispatch *table);
void writes_install(cl_icd_dispatch *table);
