/* Puts the cure `builds` straight over the driver's table, so that one process can make the same calls with and without
 * it. The driver gains what PoCL lacks: release callbacks, and builds that end later. */
#pragma once

#include "cure/layer/builds/builds.h"

#include <stdatomic.h>

typedef struct {
  cl_device_id devices[2];
  cl_icd_dispatch plain, cured;
  gboolean has_queue;         /* what `context_has_queue` says */
  gboolean defers_callbacks;  /* a build with a callback is in progress until `driver_finish_build` */
  cl_int size_error;          /* for the query of the size of program-scope variables */
  size_t variable_bytes;      /* otherwise, its answer */
  const char *ptx;            /* with it, the driver is NVIDIA's, and this is every program's binary */
  gboolean is_out_of_memory;  /* every build fails */
  _Atomic guint builds, live; /* builds so far, and programs that were made from source and not released */
  _Atomic guint saved;        /* what the cure has counted */
} Driver;

extern Driver driver;

void driver_start(void);
void driver_finish_build(void);
